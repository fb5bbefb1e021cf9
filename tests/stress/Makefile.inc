# Random trees of tasks. Any program that links libtree.la can grow and check them.
if HAVE_CHECK
check_LTLIBRARIES += tests/stress/libtree.la
check_PROGRAMS += tests/stress/barrier tests/stress/machine tests/stress/trees
TESTS += tests/stress/barrier tests/stress/machine tests/stress/trees
endif

tests_stress_libtree_la_SOURCES = tests/stress/clog.h tests/stress/tree.c tests/stress/tree.h
tests_stress_libtree_la_CPPFLAGS = $(TEST_CPPFLAGS)

tests_stress_machine_CPPFLAGS = $(TEST_CPPFLAGS)
tests_stress_machine_LDADD = tests/stress/libtree.la $(TEST_LIBS)

tests_stress_trees_CPPFLAGS = $(TEST_CPPFLAGS)
tests_stress_trees_LDADD = tests/stress/libtree.la $(TEST_LIBS)

# The linker can redirect a call inside the library only if it links the archive.
tests_stress_barrier_CPPFLAGS = $(TEST_CPPFLAGS)
tests_stress_barrier_LDFLAGS = -static -Wl,--wrap=cadge_barrier
tests_stress_barrier_LDADD = tests/stress/libtree.la $(TEST_LIBS)
