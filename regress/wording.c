#include "regress/wording.h"

#include <math.h>

#include "lib/core/number.h"
#include "lib/core/units.h"

static const double SMALLEST_PERCENTAGE = 0.001;

const char *wording_value(Arena *arena, const Series *series, double value, double other)
{
    const char *brief = unit_format(arena, value, series->unit);
    if (!isfinite(value))
        return isnan(value) ? "not a number" : "infinite";
    if (value == other || !text_equal(brief, unit_format(arena, other, series->unit)))
        return brief;
    char digits[NUMBER_TEXT_BYTES];
    number_format(value, digits);
    const bool is_plain = text_equal(text_or(series->unit, "1"), "1");
    return is_plain ? text_copy(arena, digits) : text_format(arena, "%s %s", digits, series->unit);
}

const char *wording_change(Arena *arena, const Series *series, double baseline, double value)
{
    const double change = (value - baseline) / fabs(baseline);
    if (!isfinite(change) || fabs(change) < SMALLEST_PERCENTAGE)
        return text_format(arena, "%s instead of %s", wording_value(arena, series, value, baseline),
                           wording_value(arena, series, baseline, value));
    const char *word = change > 0 ? "higher" : "lower";
    if (text_equal(series->unit, "s") && series->better == BETTER_LOWER)
        word = change > 0 ? "slower" : "faster";
    return text_format(arena, "%s %s", verdict_percent(arena, change), word);
}

const char *wording_series(Arena *arena, const Series *series)
{
    return text_format(arena, "%s (%s)", series_label(arena, series), series->metric);
}
