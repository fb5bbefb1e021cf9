# The public interface, one concept a program.
unit_tests = \
	tests/unit/counters \
	tests/unit/environment \
	tests/unit/frames \
	tests/unit/loops \
	tests/unit/misuse \
	tests/unit/options \
	tests/unit/pools \
	tests/unit/tasks
if HAVE_CXX
unit_tests += tests/unit/cxx
endif

if HAVE_CHECK
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
endif

tests_unit_cxx_SOURCES = tests/unit/cxx.cpp
tests_unit_tasks_SOURCES = tests/unit/tasks.c tests/unit/elsewhere.c tests/unit/elsewhere.h

tests_unit_counters_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_counters_LDADD = $(TEST_LIBS)
tests_unit_cxx_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_cxx_LDADD = $(TEST_LIBS)
tests_unit_environment_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_environment_LDADD = $(TEST_LIBS)
tests_unit_frames_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_frames_LDADD = $(TEST_LIBS)
tests_unit_loops_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_loops_LDADD = $(TEST_LIBS)
tests_unit_misuse_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_misuse_LDADD = $(TEST_LIBS)
tests_unit_options_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_options_LDADD = $(TEST_LIBS)
tests_unit_pools_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_pools_LDADD = $(TEST_LIBS)
tests_unit_tasks_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_tasks_LDADD = $(TEST_LIBS)
