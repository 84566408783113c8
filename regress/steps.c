#include "regress/steps.h"

#include <math.h>
#include <stdbool.h>

#include "regress/quantile.h"

enum {
    SHORTEST = 5, /* points that make a level */
    NEARBY = 12   /* points on each side of a step that give its levels */
};

static double median_of(const double *values, size_t first, size_t end)
{
    return quantile_of(values + first, end - first, 0.5);
}

static double noise_of(Arena *scratch, const double *values, size_t count)
{
    double *jumps = arena_array(scratch, count, sizeof *jumps);
    for (size_t i = 1; i < count; i++)
        jumps[i - 1] = fabs(values[i] - values[i - 1]);
    return fmax(quantile_in_place(jumps, count - 1, 0.75) / 1.627, 1e-6);
}

/* Marks the best least-squares split while it is worth the penalty. `sums` are cumulative. */
static void split(const double *sums, size_t first, size_t end, double penalty, bool *starts)
{
    size_t best = 0;
    double most = penalty;
    for (size_t at = first + SHORTEST; at + SHORTEST <= end; at++) {
        const double left = (double)(at - first);
        const double right = (double)(end - at);
        const double shift = (sums[end] - sums[at]) / right - (sums[at] - sums[first]) / left;
        const double gain = shift * shift * left * right / (left + right);
        if (gain > most) {
            most = gain;
            best = at;
        }
    }
    if (best == 0)
        return;
    starts[best] = true;
    split(sums, first, best, penalty, starts);
    split(sums, best, end, penalty, starts);
}

Steps steps_find(Arena *arena, const double *values, size_t count)
{
    Steps steps = {0};
    if (count < 2 * (size_t)SHORTEST)
        return steps;
    Arena *scratch = arena_new();
    double largest = 0;
    bool positive = true;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i]));
        positive = positive && values[i] > 0;
    }
    double *scaled = arena_array(scratch, count, sizeof *scaled);
    for (size_t i = 0; i < count && largest > 0; i++)
        scaled[i] = positive ? log(values[i]) - log(largest) : values[i] / largest;
    const double noise = noise_of(scratch, scaled, count);
    double *sums = arena_array(scratch, count + 1, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        const size_t first = i < 2 ? 0 : i + 3 > count ? count - 5 : i - 2;
        const double middle = median_of(scaled, first, first + 5);
        sums[i + 1] = sums[i] + fmin(fmax(scaled[i], middle - 2 * noise), middle + 2 * noise);
    }
    bool *starts = arena_array(scratch, count + 1, sizeof *starts);
    split(sums, 0, count, 12 * log((double)count) * noise * noise, starts);
    starts[0] = starts[count] = true;
    for (size_t at = 1; at < count; at++) {
        if (!starts[at])
            continue;
        size_t first = at - 1;
        size_t end = at + 1;
        while (!starts[first] && at - first < NEARBY)
            first--;
        while (!starts[end] && end - at < NEARBY)
            end++;
        if (fabs(median_of(scaled, at, end) - median_of(scaled, first, at)) < 3 * noise)
            continue;
        steps.items = arena_grow(arena, steps.items, steps.count + 1, sizeof *steps.items);
        steps.items[steps.count++] = (Step){at, median_of(values, first, at), median_of(values, at, end)};
    }
    arena_free(scratch);
    return steps;
}
