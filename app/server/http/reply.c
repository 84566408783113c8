#include "app/server/http/reply.h"

#include <string.h>

#include "app/api/wire.h"
#include "lib/base/arena_try.h"

enum {
    BLOCK_BYTES = 32 * 1024
};

typedef struct {
    BodyStream stream;
    MemoryBudget *budget;
    Arena *part_arena;
    Buffer part;
    Bytes unsent;
    bool has_failed;
    Error *error;
} Sending;

static void release(void *sending)
{
    arena_free(((Sending *)sending)->part_arena);
}

static void begin_part(Sending *sending)
{
    sending->part_arena = arena_new();
    sending->part = buffer_new(sending->part_arena);
}

static bool make_part(void *context, Error *error)
{
    Sending *sending = context;
    begin_part(sending);
    return sending->stream.read(&sending->stream, &sending->part, error);
}

static void end_in_error(Sending *sending)
{
    sending->has_failed = true;
    sending->stream.read = NULL;
    buffer_add_char(&sending->part, WIRE_BREAK);
    wire_write_error(&sending->part, wire_status_of(sending->error->kind), sending->error);
    sending->unsent = buffer_bytes(&sending->part);
}

static void read_part(Sending *sending)
{
    arena_free(sending->part_arena);
    const bool ok = arena_try(sending->budget, make_part, sending, sending->error);
    if (sending->budget->is_exhausted)
        begin_part(sending);
    sending->unsent = buffer_bytes(&sending->part);
    if (!ok)
        end_in_error(sending);
}

static ssize_t fill_block(void *closure, uint64_t position, char *block, size_t room)
{
    (void)position;
    Sending *sending = closure;
    if (sending->unsent.size > 0 && !sending->has_failed &&
        !sending->stream.is_in_time(&sending->stream, sending->error)) {
        arena_free(sending->part_arena);
        begin_part(sending);
        end_in_error(sending);
    }
    while (sending->unsent.size == 0 && sending->stream.read)
        read_part(sending);
    if (sending->unsent.size == 0)
        return sending->has_failed ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;

    size_t size = sending->unsent.size < room ? sending->unsent.size : room;
    memcpy(block, sending->unsent.data, size);
    sending->unsent = (Bytes){sending->unsent.data + size, sending->unsent.size - size};
    return (ssize_t)size;
}

struct MHD_Response *reply_new(Arena *arena, MemoryBudget *budget, const Response *response, Error *error)
{
    if (!response->stream.read)
        return MHD_create_response_from_buffer(response->body.size, response->body.data,
                                               MHD_RESPMEM_PERSISTENT);
    Sending *sending = arena_alloc(arena, sizeof *sending);
    *sending = (Sending){.stream = response->stream,
                         .budget = budget,
                         .unsent = buffer_bytes(&response->body),
                         .error = error};
    arena_defer(arena, release, sending);
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, fill_block, sending, NULL);
}
