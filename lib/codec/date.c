#include "lib/codec/date.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_NUMBER = 9,
    FIRST_SHORT_YEAR = 70, /* 70 is 1970, and 69 is 2069 */
};

typedef struct {
    int value;
    int digits;
} Number;

/* The pieces of a date, before their order is known. */
typedef struct {
    Number numbers[3];
    size_t count;
    int named_month;
    bool has_dots; /* dates with dots start with the day wherever they are used */
    bool has_clock;
    int hour;
    int minute;
    int second;
    Timestamp fraction;
    int minutes_east;
} Pieces;

static Number take_number(const char **cursor)
{
    Number number = {0};
    for (; isdigit((unsigned char)**cursor) && number.digits < LONGEST_NUMBER; number.digits++)
        number.value = number.value * 10 + (*(*cursor)++ - '0');
    return number;
}

static bool take_clock(const char **cursor, int hour, Pieces *pieces)
{
    (*cursor)++;
    Number minute = take_number(cursor);
    if (pieces->has_clock || minute.digits != 2)
        return false;
    pieces->has_clock = true;
    pieces->hour = hour;
    pieces->minute = minute.value;
    if (**cursor != ':')
        return true;
    (*cursor)++;
    Number second = take_number(cursor);
    pieces->second = second.value;
    if ((**cursor == '.' || **cursor == ',') && isdigit((unsigned char)(*cursor)[1])) {
        (*cursor)++;
        for (int weight = TIMESTAMP_SECOND / 10; isdigit((unsigned char)**cursor); weight /= 10)
            pieces->fraction += (Timestamp)weight * (*(*cursor)++ - '0');
    }
    return second.digits == 2;
}

static bool take_zone(const char **cursor, Pieces *pieces)
{
    int sign = *(*cursor)++ == '-' ? -1 : 1;
    Number first = take_number(cursor);
    int hours = first.digits == 4 ? first.value / 100 : first.value;
    int minutes = first.digits == 4 ? first.value % 100 : 0;
    if (**cursor == ':') {
        (*cursor)++;
        minutes = take_number(cursor).value;
    }
    if (first.digits == 0 || hours > 23 || minutes > 59)
        return false;
    pieces->minutes_east = sign * (hours * 60 + minutes);
    return true;
}

/* 20240131, then perhaps 150405. */
static bool add_compact(Number number, Pieces *pieces)
{
    int high = number.value / 10000;
    int middle = number.value / 100 % 100;
    int low = number.value % 100;
    if (number.digits == 8 && pieces->count == 0) {
        *pieces = (Pieces){.numbers = {{high, 4}, {middle, 2}, {low, 2}}, .count = 3};
        return true;
    }
    if (number.digits != 6 || pieces->count != 3 || pieces->has_clock)
        return false;
    pieces->has_clock = true;
    pieces->hour = high;
    pieces->minute = middle;
    pieces->second = low;
    return true;
}

static bool take_digits(const char **cursor, Pieces *pieces)
{
    Number number = take_number(cursor);
    if (**cursor == ':')
        return take_clock(cursor, number.value, pieces);
    if (number.digits > 4)
        return add_compact(number, pieces);
    if (pieces->count == 3)
        return false;
    pieces->has_dots |= **cursor == '.';
    pieces->numbers[pieces->count++] = number;
    return true;
}

/* The position from 1 of the name that `word` is, or shortens to three letters or more; else 0. */
static int find_name(const char *word, size_t length, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (strncasecmp(word, names[i], length) == 0 && (length >= 3 || !names[i][length]))
            return i + 1;
    }
    return 0;
}

static bool take_word(const char **cursor, Pieces *pieces)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const halves[] = {"am", "pm", NULL};
    static const char *const fillers[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                                          "sunday", "utc",     "gmt",       "z",        "t",      "at",
                                          "of",     "st",      "nd",        "rd",       "th",     NULL};
    const char *word = *cursor;
    while (isalpha((unsigned char)**cursor))
        (*cursor)++;
    size_t length = (size_t)(*cursor - word);

    int half = find_name(word, length, halves);
    if (half > 0) {
        bool is_valid = pieces->has_clock && pieces->hour >= 1 && pieces->hour <= 12;
        pieces->hour = pieces->hour % 12 + 12 * (half - 1);
        return is_valid;
    }
    int month = find_name(word, length, months);
    if (month == 0 || pieces->named_month > 0)
        return find_name(word, length, fillers) > 0;
    pieces->named_month = month;
    return true;
}

static bool split(const char *text, Pieces *pieces)
{
    *pieces = (Pieces){0};
    bool is_valid = true;
    while (is_valid && *text) {
        if (isdigit((unsigned char)*text))
            is_valid = take_digits(&text, pieces);
        else if (isalpha((unsigned char)*text))
            is_valid = take_word(&text, pieces);
        else if (pieces->has_clock && (*text == '+' || *text == '-'))
            is_valid = take_zone(&text, pieces);
        else
            is_valid = strchr(" ,./-_", *text++) != NULL;
    }
    return is_valid && pieces->count == (pieces->named_month > 0 ? 2 : 3);
}

static bool assemble(const Pieces *pieces, Number year, int month, int day, Timestamp *time)
{
    if (year.digits == 2)
        year.value += year.value < FIRST_SHORT_YEAR ? 2000 : 1900;
    if (!timestamp_from_fields(year.value, month, day, pieces->hour, pieces->minute, pieces->second, time))
        return false;
    *time += pieces->fraction - (Timestamp)pieces->minutes_east * 60 * TIMESTAMP_SECOND;
    return timestamp_is_valid(*time);
}

/* Reads the text on the assumption of one order. Most texts allow only one, or mean the same in both. */
static bool parse_in_order(const char *text, bool is_day_first, Timestamp *time)
{
    Pieces pieces;
    if (!split(text, &pieces))
        return false;
    const Number *numbers = pieces.numbers;
    bool is_year_first = numbers[0].digits == 4;
    if (pieces.named_month > 0)
        return assemble(&pieces, numbers[!is_year_first], pieces.named_month, numbers[is_year_first].value,
                        time);
    if (is_year_first)
        return assemble(&pieces, numbers[0], numbers[1].value, numbers[2].value, time);
    is_day_first |= pieces.has_dots;
    return assemble(&pieces, numbers[2], numbers[is_day_first].value, numbers[!is_day_first].value, time);
}

void date_observe(DateStyle *style, const char *text)
{
    Timestamp time;
    bool fits_day_first = parse_in_order(text, true, &time);
    bool fits_month_first = parse_in_order(text, false, &time);
    style->has_day_first |= fits_day_first && !fits_month_first;
    style->has_month_first |= fits_month_first && !fits_day_first;
}

bool date_parse(const char *text, const DateStyle *style, Timestamp *time, Error *error)
{
    if (timestamp_parse(text, time))
        return true;
    Timestamp month_first = 0;
    bool fits_day_first = parse_in_order(text, true, time);
    bool fits_month_first = parse_in_order(text, false, &month_first);
    if (!fits_day_first && !fits_month_first)
        error_set(error, ERROR_INPUT, "'%.100s' is not a date", text);
    else if (fits_day_first && fits_month_first && *time != month_first &&
             style->has_day_first == style->has_month_first)
        error_set(error, ERROR_INPUT, "the date '%.100s' is ambiguous: the day or the month may come first",
                  text);
    else {
        if (!fits_day_first || (fits_month_first && style->has_month_first))
            *time = month_first;
        return true;
    }
    return error_hint(error, "write times as 2024-01-31 or 2024-01-31T15:04:05Z");
}
