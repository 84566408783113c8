#include "store/pg/query.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <string.h>

#include "lib/base/arena_try.h"
#include "lib/base/embedded.h"
#include "lib/base/json_writer.h"
#include "lib/base/number.h"
#include "lib/codec/json_values.h"
#include "lib/sys/process.h"
#include "store/pg/binary.h"
#include "store/pg/connection.h"
#include "store/pg/watch.h"

extern const EmbeddedFile STORE_STATEMENTS[];

enum {
    BINARY_FORMAT = 1,
    POLL_MILLISECONDS = 100,
};

/* PostgreSQL counts from the year 2000. */
static const Timestamp POSTGRES_EPOCH = INT64_C(946684800) * TIMESTAMP_SECOND;

static const char *query_text(Arena *arena, const char *name)
{
    const char *heading = text_format(arena, "-- name: %s\n", name);
    const char *start = NULL;
    for (const EmbeddedFile *file = STORE_STATEMENTS; file->name && !start; file++)
        start = strstr(file->text, heading);
    assert(start);
    const char *end = strstr(start + 1, "-- name: ");
    return end ? text_slice(arena, start, (size_t)(end - start)) : start;
}

Query query_new(Arena *arena, Store *store, const char *name)
{
    return (Query){.arena = arena, .store = store, .name = name, .row = -1};
}

const char *query_integer_text(Arena *arena, int64_t value)
{
    return text_format(arena, "%" PRId64, value);
}

const char *query_number_text(Arena *arena, double value)
{
    char text[NUMBER_TEXT_BYTES];
    return isnan(value) ? NULL : text_copy(arena, number_format(value, text));
}

const char *query_time_text(Arena *arena, Timestamp value)
{
    return value ? timestamp_format(arena, value) : NULL;
}

const char *query_pairs_text(Arena *arena, const Pairs *value)
{
    Buffer text = buffer_new(arena);
    JsonWriter json = json_writer_new(&text, 0);
    json_write_pairs(&json, NULL, value);
    return text.data;
}

void query_bind_text(Query *query, const char *value)
{
    strings_add(query->arena, &query->parameters, value);
}

void query_bind_integer(Query *query, int64_t value)
{
    query_bind_text(query, query_integer_text(query->arena, value));
}

void query_bind_optional_integer(Query *query, int64_t value)
{
    query_bind_text(query, value ? query_integer_text(query->arena, value) : NULL);
}

void query_bind_bool(Query *query, bool value)
{
    query_bind_text(query, value ? "true" : "false");
}

void query_bind_time(Query *query, Timestamp value)
{
    query_bind_text(query, query_time_text(query->arena, value));
}

void query_bind_pairs(Query *query, const Pairs *value)
{
    query_bind_text(query, query_pairs_text(query->arena, value));
}

/* Long arrays travel in binary, since printing and parsing their items is slow. */
static void bind_binary(Query *query, const Buffer *value)
{
    while (query->binary_count < query->parameters.count)
        ARRAY_APPEND(query->arena, query->binary_sizes, query->binary_count, 0);
    ARRAY_APPEND(query->arena, query->binary_sizes, query->binary_count, (int)value->size);
    query_bind_text(query, value->data);
}

void query_bind_integers(Query *query, const int64_t *items, size_t count)
{
    Buffer array = buffer_new(query->arena);
    binary_write_array(&array, BINARY_BIGINT, items, count);
    bind_binary(query, &array);
}

void query_bind_numbers(Query *query, const double *items, size_t count)
{
    Buffer array = buffer_new(query->arena);
    binary_write_array(&array, BINARY_FLOAT8, items, count);
    bind_binary(query, &array);
}

void query_bind_keys(Query *query, const Strings *keys)
{
    Buffer array = buffer_new(query->arena);
    binary_write_keys(&array, keys);
    bind_binary(query, &array);
}

static void write_array_item(Buffer *out, const char *item)
{
    if (!item) {
        buffer_add(out, "NULL");
        return;
    }
    buffer_add_char(out, '"');
    while (*item) {
        size_t plain = strcspn(item, "\"\\");
        buffer_add_bytes(out, item, plain);
        item += plain;
        if (*item) {
            buffer_add_char(out, '\\');
            buffer_add_char(out, *item++);
        }
    }
    buffer_add_char(out, '"');
}

void query_bind_rows(Query *query, const Strings *cells, size_t width)
{
    for (size_t column = 0; column < width; column++) {
        Buffer array = buffer_new(query->arena);
        buffer_add_char(&array, '{');
        for (size_t i = column; i < cells->count; i += width) {
            if (i != column)
                buffer_add_char(&array, ',');
            write_array_item(&array, cells->items[i]);
        }
        buffer_add_char(&array, '}');
        query_bind_text(query, array.data);
    }
}

void query_bind_array(Query *query, const Strings *items)
{
    query_bind_rows(query, items, 1);
}

bool query_send(const Query *query)
{
    const size_t count = query->parameters.count;
    int *sizes = arena_array(query->arena, count, sizeof *sizes);
    int *formats = arena_array(query->arena, count, sizeof *formats);
    for (size_t i = 0; i < query->binary_count; i++) {
        sizes[i] = query->binary_sizes[i];
        formats[i] = sizes[i] > 0 ? BINARY_FORMAT : 0;
    }
    return PQsendQueryParams(query->store->connection, query_text(query->arena, query->name), (int)count,
                             NULL, query->parameters.items, sizes, formats, BINARY_FORMAT);
}

static void release_rows(void *result)
{
    PQclear(*(PGresult **)result);
}

bool query_take_result(Query *query, PGresult *result, Error *error)
{
    query->result = arena_copy(query->arena, &result, 1, sizeof(PGresult *));
    arena_defer(query->arena, release_rows, query->result);
    arena_charge(query->arena, PQresultMemorySize(result));
    query->row_count = (size_t)PQntuples(result);
    if (PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK)
        return true;
    store_describe_failure(query->store, result, error);
    return error->kind == ERROR_INTERNAL ? error_prefix(error, "in %s", query->name) : false;
}

void query_drop_rows(Query *query)
{
    if (*query->result)
        arena_refund(query->arena, PQresultMemorySize(*query->result));
    PQclear(*query->result);
    *query->result = NULL;
    query->row_count = 0;
}

bool query_run(Query *query, Error *error)
{
    PGconn *connection = query->store->connection;
    if (!query_send(query))
        return store_describe_failure(query->store, NULL, error);
    if (!watch_await_result(query->store, error))
        return false;

    /* Outside a transaction, the commit can still fail after the rows have come. */
    bool ok = query_take_result(query, PQgetResult(connection), error);
    for (PGresult *rest; (rest = PQgetResult(connection));) {
        ok = ok && store_describe_failure(query->store, rest, error);
        PQclear(rest);
    }
    return ok;
}

bool query_fetch_row(Query *query, Error *error)
{
    return query_run(query, error) &&
           (query_next(query) || error_set(error, ERROR_INTERNAL, "%s gave no row", query->name));
}

bool query_fetch_exists(Query *query, bool *exists, Error *error)
{
    bool ok = query_run(query, error);
    *exists = query->row_count > 0;
    return ok;
}

bool query_fetch_strings(Query *query, Strings *strings, Error *error)
{
    *strings = (Strings){0};
    if (!query_run(query, error))
        return false;
    while (query_next(query))
        strings_add(query->arena, strings, query_string(query));
    return true;
}

bool query_fetch_integers(Query *query, int64_t **integers, size_t *count, Error *error)
{
    if (!query_run(query, error))
        return false;
    *integers = arena_array(query->arena, query->row_count, sizeof **integers);
    for (*count = 0; query_next(query); (*count)++)
        (*integers)[*count] = query_integer(query);
    return true;
}

bool query_run_script(Arena *arena, Store *store, const char *name, Error *error)
{
    return store_run_script(arena, store, query_text(arena, name), error);
}

static bool await_answer(Arena *arena, Store *store, Error *error)
{
    Pairs settings = store_given_settings(arena, store);
    int64_t seconds;
    if (!number_parse_integer(text_or(pairs_get(&settings, "connect_timeout"), ""), &seconds) || seconds <= 0)
        return true;

    double deadline = process_clock() + (double)seconds;
    struct pollfd socket = {.fd = PQsocket(store->connection), .events = POLLIN};
    while (PQisBusy(store->connection)) {
        if (process_clock() >= deadline) {
            error_set(error, ERROR_UNAVAILABLE, "the database at %s did not answer within %jd s",
                      store_address(arena, store), (intmax_t)seconds);
            return error_hint(error,
                              "check that it is running, and that its pooler has connections to spare");
        }
        if (poll(&socket, 1, POLL_MILLISECONDS) > 0 && !PQconsumeInput(store->connection))
            return store_describe_failure(store, NULL, error);
    }
    return true;
}

bool query_probe(Query *query, bool *answer, Error *error)
{
    Arena *arena = query->arena;
    Store *store = query->store;
    const Strings *parameters = &query->parameters;
    if (!PQsendQueryParams(store->connection, query_text(arena, query->name), (int)parameters->count, NULL,
                           parameters->items, NULL, NULL, 0))
        return store_describe_failure(store, NULL, error);
    if (!await_answer(arena, store, error))
        return false;
    PGresult *result = PQgetResult(store->connection);
    bool ok = store_take_result(arena, store, result, error);
    *answer = ok && text_equal(PQgetvalue(result, 0, 0), "t");
    for (PGresult *rest; (rest = PQgetResult(store->connection));)
        PQclear(rest);
    return ok;
}

bool query_next(Query *query)
{
    query->column = 0;
    return (size_t)++query->row < query->row_count;
}

/* The next column's bytes; `data` is NULL for SQL's NULL. */
static Bytes take_column(Query *query)
{
    int column = query->column++;
    const PGresult *result = *query->result;
    assert(column < PQnfields(result));
    if (PQgetisnull(result, query->row, column))
        return (Bytes){0};
    return (Bytes){PQgetvalue(result, query->row, column), (size_t)PQgetlength(result, query->row, column)};
}

static int64_t decode_integer(const char *bytes, size_t size)
{
    uint64_t value = size > 0 && (bytes[0] & 0x80) ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return (int64_t)value;
}

const char *query_string(Query *query)
{
    return take_column(query).data;
}

int64_t query_integer(Query *query)
{
    Bytes column = take_column(query);
    return decode_integer(column.data, column.size);
}

double query_number(Query *query)
{
    Bytes column = take_column(query);
    int64_t bits = decode_integer(column.data, column.size);
    double value;
    memcpy(&value, &bits, sizeof value);
    return column.data ? value : NAN;
}

bool query_bool(Query *query)
{
    return query_integer(query) != 0;
}

Timestamp query_time(Query *query)
{
    Bytes column = take_column(query);
    return column.data ? decode_integer(column.data, column.size) + POSTGRES_EPOCH : 0;
}

Pairs query_pairs(Query *query)
{
    Bytes column = take_column(query);
    const cJSON *object;
    Error impossible; /* PostgreSQL wrote this JSON */
    if (column.size <= strlen("{}") || !json_parse(query->arena, column, &object, &impossible))
        return (Pairs){0};
    return json_text_pairs(query->arena, object);
}

const double *query_numbers(Query *query, size_t *count)
{
    return binary_read_array(query->arena, take_column(query), count);
}

void query_packed_numbers(Query *query, double *items, size_t count, size_t stride)
{
    binary_read_doubles(take_column(query), items, count, stride);
}

int64_t *query_integers(Query *query, size_t *count)
{
    return binary_read_array(query->arena, take_column(query), count);
}
