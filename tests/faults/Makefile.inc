# Shortages of memory and threads. See inject.h.
if HAVE_CHECK
check_PROGRAMS += tests/faults/shortage
TESTS += tests/faults/shortage
endif

tests_faults_shortage_SOURCES = tests/faults/inject.c tests/faults/inject.h tests/faults/shortage.c
tests_faults_shortage_CPPFLAGS = $(TEST_CPPFLAGS) $(URCU_CFLAGS) $(HWLOC_CFLAGS)
tests_faults_shortage_LDADD = tests/stress/libtree.la $(TEST_LIBS)

# The linker can redirect a call inside the library only if it links the archive.
tests_faults_shortage_LDFLAGS = -static \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=strdup,--wrap=free \
	-Wl,--wrap=hwloc_topology_init,--wrap=hwloc_topology_load,--wrap=hwloc_topology_restrict \
	-Wl,--wrap=hwloc_topology_destroy,--wrap=hwloc_bitmap_alloc,--wrap=hwloc_bitmap_free \
	-Wl,--wrap=mmap,--wrap=munmap,--wrap=mprotect \
	-Wl,--wrap=pthread_create,--wrap=pthread_join,--wrap=pthread_detach \
	-Wl,--wrap=pthread_attr_setsigmask_np,--wrap=pthread_attr_setaffinity_np \
	-Wl,--wrap=pthread_getattr_np,--wrap=pthread_key_create,--wrap=pthread_setspecific \
	-Wl,--wrap=cadge_cpus_mask,--wrap=cadge_topology_load
