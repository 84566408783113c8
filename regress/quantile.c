#include "regress/quantile.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "regress/judge.h"

enum {
    WINDOW = 15
};

/* Hoare's selection: afterwards nothing before `rank` is larger than values[rank], nothing after smaller. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    ptrdiff_t first = 0;
    ptrdiff_t last = count - 1;
    while (first < last) {
        const double pivot = values[rank];
        ptrdiff_t left = first;
        ptrdiff_t right = last;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left <= right) {
                const double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < rank)
            first = left;
        if (rank < left)
            last = right;
    }
}

double quantile_in_place(double *values, size_t count, double share)
{
    assert(count > 0);
    const double position = share * (double)(count - 1);
    const size_t rank = (size_t)position;
    const double beyond = position - (double)rank;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    if (beyond == 0)
        return values[rank];

    double next = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++) {
        if (values[i] < next)
            next = values[i];
    }
    return next == values[rank] ? next : values[rank] * (1 - beyond) + next * beyond;
}

double quantile_of(const double *values, size_t count, double share)
{
    double copy[JUDGE_HISTORY_POINTS];
    assert(count <= JUDGE_HISTORY_POINTS);
    memcpy(copy, values, count * sizeof *values);
    return quantile_in_place(copy, count, share);
}

/* Puts `value` into the sorted window, in which position `hole` is free. */
static void fill_hole(double *window, size_t size, size_t hole, double value)
{
    for (; hole > 0 && window[hole - 1] > value; hole--)
        window[hole] = window[hole - 1];
    for (; hole + 1 < size && window[hole + 1] < value; hole++)
        window[hole] = window[hole + 1];
    window[hole] = value;
}

static size_t position_of(const double *window, size_t size, double value)
{
    size_t position = 0;
    for (size_t i = 0; i < size; i++)
        position += window[i] < value;
    return position;
}

static double median_without(const double *window, size_t size, size_t left_out)
{
    const size_t low = (size - 2) / 2;
    const size_t high = (size - 1) / 2;
    return (window[low + (low >= left_out)] + window[high + (high >= left_out)]) / 2;
}

void quantile_residuals(const double *values, size_t count, double *residuals)
{
    assert(count >= 2);
    const size_t size = count < WINDOW ? count : WINDOW;
    double window[WINDOW];
    for (size_t i = 0; i < size; i++)
        fill_hole(window, i + 1, i, values[i]);

    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > start + size / 2 && start + size < count) {
            fill_hole(window, size, position_of(window, size, values[start]), values[start + size]);
            start++;
        }
        residuals[i] = values[i] - median_without(window, size, position_of(window, size, values[i]));
    }
}
