# These test functions that libcadge.so hides, so they link a copy of their own.
if HAVE_CHECK
check_LTLIBRARIES += tests/libinternals.la
internal_tests = \
	tests/unit/cgroup tests/unit/clock tests/unit/message tests/unit/report \
	tests/unit/pace tests/unit/settings tests/unit/topology
check_PROGRAMS += $(internal_tests)
TESTS += $(internal_tests)
endif

tests_libinternals_la_SOURCES = \
	runtime/os/cgroup.c runtime/os/cpus.c runtime/os/message.c runtime/os/output.c \
	runtime/os/topology.c runtime/observe/counters.c runtime/observe/report.c \
	runtime/observe/text.c runtime/pool/environment.c runtime/pool/parse.c \
	runtime/pool/settings.c runtime/os/clock.c runtime/os/memory.c runtime/algorithm/pace.c
tests_libinternals_la_CFLAGS = $(runtime_cflags)
tests_libinternals_la_LIBADD = $(HWLOC_LIBS)
internal_libs = $(TEST_SUPPORT) tests/libinternals.la

tests_unit_cgroup_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_cgroup_LDADD = $(internal_libs)
tests_unit_cgroup_LDFLAGS = -Wl,--wrap=cadge_cgroup_cpu_quota
tests_unit_clock_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_clock_LDADD = $(internal_libs)
tests_unit_message_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_message_LDADD = $(internal_libs)
tests_unit_pace_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_pace_LDADD = $(internal_libs)
tests_unit_report_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_report_LDADD = $(internal_libs)
tests_unit_report_LDFLAGS = -Wl,--wrap=malloc -Wl,--wrap=cadge_output
tests_unit_settings_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_settings_LDADD = $(internal_libs)
tests_unit_topology_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_topology_LDADD = $(internal_libs)
