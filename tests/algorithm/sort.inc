# The sorts and the merge.
sort_tests = tests/algorithm/sort tests/algorithm/sort_host tests/algorithm/sort_keys
sort_data = tests/algorithm/sort_data.c tests/algorithm/sort_data.h

if HAVE_CHECK
check_PROGRAMS += $(sort_tests)
TESTS += $(sort_tests)
endif

tests_algorithm_sort_SOURCES = tests/algorithm/sort.c $(sort_data)
tests_algorithm_sort_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_sort_LDADD = $(TEST_LIBS)
tests_algorithm_sort_host_SOURCES = tests/algorithm/sort_host.c $(sort_data)
tests_algorithm_sort_host_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_sort_host_LDADD = $(TEST_LIBS)
tests_algorithm_sort_keys_SOURCES = tests/algorithm/sort_keys.c $(sort_data)
tests_algorithm_sort_keys_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_sort_keys_LDADD = $(TEST_LIBS) -lm
