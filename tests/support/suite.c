#include "suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Differs from every status that a test expects of a child. */
enum { REQUIRE_FAILED_STATUS = 98 };

TCase *suite_case(Suite *suite, const char *name, const char *tags)
{
    TCase *tcase = tcase_create(name);
    tcase_set_tags(tcase, tags);
    suite_add_tcase(suite, tcase);
    return tcase;
}

size_t scaled(size_t count)
{
    const char *scale = getenv("STRESS_SCALE");
    double wanted = (double)count * (scale && *scale ? strtod(scale, NULL) : 1);
    return wanted < 1 ? 1 : (size_t)wanted;
}

void note_skipped(const char *reason)
{
    (void)fprintf(stderr, "%s is skipped: %s\n", tcase_name(), reason);
}

void require_failed(const char *file, int line, const char *condition)
{
    (void)dprintf(STDERR_FILENO, "%s:%d: failed: %s\n", file, line, condition);
    _exit(REQUIRE_FAILED_STATUS);
}
