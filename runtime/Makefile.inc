# The tests build instrumented copies of the library from these three variables.
runtime_sources =
runtime_cflags = $(AM_CFLAGS) -fvisibility=hidden -fexceptions -fno-plt \
	$(URCU_CFLAGS) $(HWLOC_CFLAGS)
runtime_libs = $(URCU_LIBS) $(HWLOC_LIBS) -lm

runtime_sources += \
	runtime/os/cgroup.c runtime/os/cgroup.h \
	runtime/os/cpus.c runtime/os/cpus.h \
	runtime/os/message.c runtime/os/message.h \
	runtime/os/output.c runtime/os/output.h \
	runtime/os/topology.c runtime/os/topology.h \
	runtime/os/utf8.h \
	runtime/observe/counters.c runtime/observe/counters.h \
	runtime/observe/report.c runtime/observe/report.h \
	runtime/observe/text.c runtime/observe/text.h \
	runtime/pool/environment.c \
	runtime/pool/parse.c runtime/pool/parse.h \
	runtime/pool/settings.c runtime/pool/settings.h

lib_LTLIBRARIES += libcadge.la
libcadge_la_SOURCES = $(runtime_sources)
libcadge_la_CFLAGS = $(runtime_cflags)
libcadge_la_LIBADD = $(runtime_libs)
EXTRA_libcadge_la_DEPENDENCIES = runtime/libcadge.map
EXTRA_DIST += runtime/libcadge.map

# nodelete: workers may still be running the library's code after a dlclose.
# now: lazy binding must not run in a signal handler or on a hot path. -fno-plt does the same
# for the archive, whose link is not ours.
libcadge_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/runtime/libcadge.map \
	-Wl,--as-needed -Wl,-z,nodelete -Wl,-z,now
