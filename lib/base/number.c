#include "lib/base/number.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SELECTION_ROUNDS = 40
};

void numbers_add(Arena *arena, Numbers *numbers, double value)
{
    ARRAY_APPEND(arena, numbers->items, numbers->count, value);
}

bool number_parse(const char *text, double *value)
{
    /* strtod would also take leading space and hexadecimal, which here means a name, not a number. */
    if (!*text || isspace((unsigned char)*text) || strpbrk(text, "xX("))
        return false;
    char *end;
    *value = strtod(text, &end);
    return *end == '\0';
}

bool number_parse_integer(const char *text, int64_t *value)
{
    if (!*text || isspace((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return *end == '\0' && errno == 0;
}

char *number_format(double value, char text[NUMBER_TEXT_BYTES])
{
    for (int digits = 15; digits < 17; digits++) {
        snprintf(text, NUMBER_TEXT_BYTES, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            return text;
    }
    snprintf(text, NUMBER_TEXT_BYTES, "%.17g", value);
    return text;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void number_sort(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_numbers);
}

/* Moves the values below `limit` to the front, and counts them. Without branches, which noise defeats. */
static size_t partition(double *values, size_t count, double limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Afterwards nothing before `rank` is larger than values[rank], and nothing after it is smaller. */
static void select_rank(double *values, size_t count, size_t rank)
{
    for (int round = 0; count > 1; round++) {
        /* Some orders make selection quadratic, and samples come from users. */
        if (round == MOST_SELECTION_ROUNDS) {
            number_sort(values, count);
            return;
        }
        const double pivot = values[rank];
        values[rank] = values[count - 1];
        const size_t place = partition(values, count - 1, pivot);
        values[count - 1] = values[place];
        values[place] = pivot;

        /* If nothing is below the pivot, there may be many like it. */
        const size_t end =
            place > 0 ? place + 1 : 1 + partition(values + 1, count - 1, nextafter(pivot, INFINITY));
        if (rank < place) {
            count = place;
        } else if (rank >= end) {
            values += end;
            count -= end;
            rank -= end;
        } else {
            return;
        }
    }
}

double number_quantile(double *values, size_t count, double share)
{
    assert(count > 0);
    const double position = share * (double)(count - 1);
    const size_t rank = (size_t)position;
    const double beyond = position - (double)rank;
    select_rank(values, count, rank);
    if (beyond == 0)
        return values[rank];

    double next = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++) {
        if (values[i] < next)
            next = values[i];
    }
    return next == values[rank] ? next : values[rank] * (1 - beyond) + next * beyond;
}

double number_median(Arena *scratch, const double *values, size_t count)
{
    if (count <= 1)
        return count == 1 ? values[0] : NAN;
    return number_quantile(arena_copy(scratch, values, count, sizeof *values), count, 0.5);
}
