/* For functions that the linker's --wrap redirects. Both names get the function's own type, so the
 * compiler checks each wrapper against it. */
#ifndef TESTS_SEEDED_WRAP_H
#define TESTS_SEEDED_WRAP_H

#define DECLARE_REAL(name) extern __typeof__(name) __real_##name

/* Begins the definition of a wrapper, whose parameters follow. */
#define WRAP(result, name)                 \
    DECLARE_REAL(name);                    \
    extern __typeof__(name) __wrap_##name; \
    result __wrap_##name

#endif
