# Shortages of memory and threads. See inject.h.
if HAVE_CHECK
check_LTLIBRARIES += tests/faults/libinject.la
check_PROGRAMS += tests/faults/shortage tests/faults/sorts
TESTS += tests/faults/shortage tests/faults/sorts
endif

tests_faults_libinject_la_SOURCES = \
	tests/faults/inject.c tests/faults/inject.h \
	tests/faults/turns.c tests/faults/turns.h
tests_faults_libinject_la_CPPFLAGS = $(TEST_CPPFLAGS) $(HWLOC_CFLAGS)

# The linker can redirect a call inside the library only if it links the archive.
faults_ldflags = -static \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=strdup,--wrap=free \
	-Wl,--wrap=hwloc_topology_init,--wrap=hwloc_topology_load,--wrap=hwloc_topology_restrict \
	-Wl,--wrap=hwloc_topology_destroy,--wrap=hwloc_bitmap_alloc,--wrap=hwloc_bitmap_free \
	-Wl,--wrap=mmap,--wrap=munmap,--wrap=mprotect \
	-Wl,--wrap=pthread_create,--wrap=pthread_join,--wrap=pthread_detach \
	-Wl,--wrap=pthread_attr_setsigmask_np,--wrap=pthread_attr_setaffinity_np \
	-Wl,--wrap=pthread_getattr_np,--wrap=pthread_key_create,--wrap=pthread_setspecific

tests_faults_shortage_CPPFLAGS = $(TEST_CPPFLAGS) $(URCU_CFLAGS)
tests_faults_shortage_LDFLAGS = $(faults_ldflags) \
	-Wl,--wrap=cadge_cpus_mask,--wrap=cadge_topology_load
tests_faults_shortage_LDADD = tests/faults/libinject.la tests/stress/libtree.la $(TEST_LIBS)

tests_faults_sorts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_sorts_LDFLAGS = $(faults_ldflags)
tests_faults_sorts_LDADD = tests/faults/libinject.la $(TEST_LIBS)
