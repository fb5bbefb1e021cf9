/* Reads users' text a character at a time, whatever the locale. */
#ifndef CADGE_OS_UTF8_H
#define CADGE_OS_UTF8_H

#include <stdbool.h>
#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xfffd };

/* Returns the character at *text, which is not the final NUL, and moves past it. A byte that
 * starts no well-formed character is passed alone, as UTF8_REPLACEMENT. */
static inline uint32_t utf8_next(const char **text)
{
    static const uint32_t least_for_length[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return UTF8_REPLACEMENT;

    unsigned more = 1U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0U) != 0x80)
            return UTF8_REPLACEMENT;
        code = code << 6U | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_for_length[more] || code > 0x10ffff || surrogate)
        return UTF8_REPLACEMENT;
    *text += more;
    return code;
}

/* False for what could end a line or steer a terminal, and for what was not a character. */
static inline bool utf8_is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool line_separator = code == 0x2028 || code == 0x2029;
    return !control && !line_separator && code != UTF8_REPLACEMENT;
}

#endif
