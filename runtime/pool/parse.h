/* Values as people type them. Letter case and the spaces around a value or before its unit do not
 * matter, and neither does the locale. A parser that returns false has stored nothing. */
#ifndef CADGE_POOL_PARSE_H
#define CADGE_POOL_PARSE_H

#include <stdbool.h>
#include <stdint.h>

/* The bytes from begin up to end, within a string that ends with NUL. */
struct span {
    const char *begin, *end;
};

/* A list of these ends with a NULL text. */
struct word {
    const char *text; /* In lower case. */
    uint64_t value;
};

/* Drops the spaces and line ends around a string. The parsers take what this returns. */
struct span cadge_parse_trim(const char *string);

bool cadge_parse_word(struct span text, const struct word *words, uint64_t *value);

/* 1 for on, yes, true or 1, and 0 for their opposites. */
bool cadge_parse_switch(struct span text, uint64_t *on);

/* Decimal digits, with no fraction. */
bool cadge_parse_count(struct span text, uint64_t *count);

/* A number and a unit, rounded down. Only zero may go without a unit. The fraction follows a point
 * or a comma, unless the comma could be separating thousands, as in "1,500". */
bool cadge_parse_time(struct span text, uint64_t *ns);
bool cadge_parse_size(struct span text, uint64_t *bytes);

#endif
