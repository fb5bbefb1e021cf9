# What cadge does to the process around it.
host_tests = \
	tests/host/cpus \
	tests/host/exit \
	tests/host/floating \
	tests/host/fork \
	tests/host/idle \
	tests/host/isolation \
	tests/host/limits \
	tests/host/plugin \
	tests/host/progress \
	tests/host/signals \
	tests/host/stack \
	tests/host/untouched
if HAVE_CXX
host_tests += tests/host/unwind
endif

if HAVE_CHECK
check_PROGRAMS += $(host_tests)
check_LTLIBRARIES += tests/host/plugin_module.la
TESTS += $(host_tests)
endif

# Only the plug-in links cadge. Without an -rpath, libtool would build no shared object.
tests_host_plugin_module_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_host_plugin_module_la_LIBADD = libcadge.la
tests_host_plugin_CPPFLAGS = $(TEST_CPPFLAGS) \
	-DPLUGIN_PATH='"tests/host/" LT_OBJDIR "plugin_module.so"'
tests_host_plugin_LDADD = $(TEST_SUPPORT) -ldl
EXTRA_tests_host_plugin_DEPENDENCIES = tests/host/plugin_module.la

tests_host_floating_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_floating_CFLAGS = $(AM_CFLAGS) -frounding-math
tests_host_floating_LDADD = $(TEST_LIBS) -lm

tests_host_unwind_SOURCES = \
	tests/host/unwind.cpp tests/host/unwind_plain.c tests/host/unwind_plain.h

tests_host_cpus_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_cpus_LDADD = $(TEST_LIBS)
tests_host_exit_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_exit_LDADD = $(TEST_LIBS)
tests_host_fork_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_fork_LDADD = $(TEST_LIBS)
tests_host_idle_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_idle_LDADD = $(TEST_LIBS)
tests_host_isolation_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_isolation_LDADD = $(TEST_LIBS)
tests_host_limits_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_limits_LDADD = $(TEST_LIBS)
tests_host_progress_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_progress_LDADD = $(TEST_LIBS)
tests_host_signals_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_signals_LDADD = $(TEST_LIBS)
tests_host_stack_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_stack_LDADD = $(TEST_LIBS)
tests_host_untouched_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_untouched_LDADD = $(TEST_LIBS)
tests_host_unwind_CPPFLAGS = $(TEST_CPPFLAGS)
tests_host_unwind_LDADD = $(TEST_LIBS)
