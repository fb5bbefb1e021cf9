#include "pool/parse.h"

#include "os/utf8.h"

#include <stddef.h>

#define US UINT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* clang-format off */
/* Micro has two characters that look alike. "m" is left out, since it could be milli or minutes. */
static const struct word time_units[] = {
    {"ns", 1}, {"nsec", 1}, {"nanosecond", 1}, {"nanoseconds", 1},
    {"us", US}, {"usec", US}, {"microsecond", US}, {"microseconds", US},
    {u8"\u00b5s", US}, {u8"\u00b5sec", US}, {u8"\u03bcs", US}, {u8"\u03bcsec", US},
    {"ms", MS}, {"msec", MS}, {"millisecond", MS}, {"milliseconds", MS},
    {"s", SECOND}, {"sec", SECOND}, {"second", SECOND}, {"seconds", SECOND},
    {"min", 60 * SECOND}, {"minute", 60 * SECOND}, {"minutes", 60 * SECOND},
    {"h", 3600 * SECOND}, {"hour", 3600 * SECOND},
    {NULL, 0},
};

/* Stacks come in pages, so KB means KiB here. */
static const struct word size_units[] = {
    {"b", 1}, {"bytes", 1},
    {"k", KIB}, {"kb", KIB}, {"ki", KIB}, {"kib", KIB},
    {"m", MIB}, {"mb", MIB}, {"mi", MIB}, {"mib", MIB},
    {"g", GIB}, {"gb", GIB}, {"gi", GIB}, {"gib", GIB},
    {NULL, 0},
};

static const struct word switch_words[] = {
    {"1", 1}, {"on", 1}, {"yes", 1}, {"true", 1},
    {"0", 0}, {"off", 0}, {"no", 0}, {"false", 0}, {"none", 0},
    {NULL, 0},
};
/* clang-format on */

/* Text copied from a document may have a no-break, thin or narrow space before its unit. */
static bool is_space(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 || code == 0x2009 ||
           code == 0x202f;
}

struct span cadge_parse_trim(const char *string)
{
    struct span text = {string, string};
    while (*string) {
        const char *character = string;
        if (is_space(utf8_next(&string)))
            continue;
        if (text.begin == text.end)
            text.begin = character;
        text.end = string;
    }
    return text;
}

static bool spells(struct span text, const char *word)
{
    for (; text.begin < text.end; text.begin++, word++) {
        char letter = *text.begin;
        if ((letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) != *word)
            return false;
    }
    return *word == '\0';
}

bool cadge_parse_word(struct span text, const struct word *words, uint64_t *value)
{
    for (; words->text; words++) {
        if (spells(text, words->text)) {
            *value = words->value;
            return true;
        }
    }
    return false;
}

bool cadge_parse_switch(struct span text, uint64_t *on)
{
    return cadge_parse_word(text, switch_words, on);
}

static ptrdiff_t length(struct span text)
{
    return text.end - text.begin;
}

static bool take_character(struct span *text, char character)
{
    bool found = text->begin < text->end && *text->begin == character;
    text->begin += found;
    return found;
}

static struct span take_digits(struct span *text)
{
    const char *begin = text->begin;
    while (text->begin < text->end && *text->begin >= '0' && *text->begin <= '9')
        text->begin++;
    return (struct span){begin, text->begin};
}

/* whole.fraction times unit, exactly and rounded down. False if that does not fit. */
static bool multiply(struct span whole, struct span fraction, uint64_t unit, uint64_t *product)
{
    uint64_t part = 0;
    while (fraction.end > fraction.begin)
        part = (part + (uint64_t)(*--fraction.end - '0') * unit) / 10;
    uint64_t sum = 0;
    for (; whole.begin < whole.end; whole.begin++) {
        if (__builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(*whole.begin - '0') * unit, &sum))
            return false;
    }
    if (__builtin_add_overflow(sum, part, &sum))
        return false;
    *product = sum;
    return true;
}

bool cadge_parse_count(struct span text, uint64_t *count)
{
    take_character(&text, '+');
    struct span digits = take_digits(&text);
    return length(digits) > 0 && length(text) == 0 && multiply(digits, text, 1, count);
}

static bool could_be_thousands(struct span before, struct span after)
{
    return length(before) >= 1 && length(before) <= 3 && *before.begin != '0' && length(after) == 3;
}

static bool is_zero(struct span digits)
{
    while (take_character(&digits, '0')) {
    }
    return length(digits) == 0;
}

static bool parse_quantity(struct span text, const struct word *units, uint64_t *value)
{
    take_character(&text, '+');
    struct span whole = take_digits(&text);
    bool comma = take_character(&text, ',');
    if (!comma)
        take_character(&text, '.');
    struct span fraction = take_digits(&text);
    if (length(whole) + length(fraction) == 0 || (comma && could_be_thousands(whole, fraction)))
        return false;

    uint64_t unit = 1;
    bool bare_zero = length(text) == 0 && is_zero(whole) && is_zero(fraction);
    if (!bare_zero && !cadge_parse_word(cadge_parse_trim(text.begin), units, &unit))
        return false;
    return multiply(whole, fraction, unit, value);
}

bool cadge_parse_time(struct span text, uint64_t *ns)
{
    return parse_quantity(text, time_units, ns);
}

bool cadge_parse_size(struct span text, uint64_t *bytes)
{
    return parse_quantity(text, size_units, bytes);
}
