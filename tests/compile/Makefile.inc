# What a user's compiler, debugger and sanitizer make of the headers.
compile_tests = \
	tests/compile/debugger.sh \
	tests/compile/fences.sh \
	tests/compile/rejected.sh \
	tests/compile/sanitized.sh \
	tests/compile/warnings.sh

TESTS += $(compile_tests)
EXTRA_DIST += $(compile_tests) tests/compile/common.sh tests/compile/fib.c tests/compile/sanitized.c

if HAVE_CXX
tested_cxx = $(CXX)
endif
AM_TESTS_ENVIRONMENT = export CC='$(CC)' CXX='$(tested_cxx)' top_srcdir='$(top_srcdir)';
