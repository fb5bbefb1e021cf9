# Each example checks its own answers, so each is a test too.
example_programs = \
	examples/array_sum \
	examples/demo \
	examples/matmul \
	examples/mergesort \
	examples/nbody \
	examples/queens \
	examples/quicksort \
	examples/tree_sum
if HAVE_FFTW
example_programs += examples/fftw
endif
if HAVE_JXL
example_programs += examples/jxl
endif
noinst_PROGRAMS += $(example_programs)
TESTS += $(example_programs)

# The code that calls no scheduler. cadge-bench runs it too.
noinst_HEADERS += examples/serial/memory.h
cluster_sources = examples/serial/cluster.c examples/serial/cluster.h
keys_sources = examples/serial/keys.c examples/serial/keys.h
matrix_sources = examples/serial/matrix.c examples/serial/matrix.h
rope_sources = examples/serial/rope.c examples/serial/rope.h
serial_example_sources = $(cluster_sources) $(keys_sources) $(matrix_sources) $(rope_sources)

# What it takes to run each library on cadge.
fftw_sources = examples/fftw_loop.h examples/serial/transform.c examples/serial/transform.h
jxl_sources = examples/jxl_runner.h examples/serial/picture.c examples/serial/picture.h

examples_array_sum_LDADD = libcadge.la -lm
examples_demo_LDADD = libcadge.la
examples_matmul_SOURCES = examples/matmul.c $(matrix_sources)
examples_matmul_LDADD = libcadge.la
examples_mergesort_SOURCES = examples/mergesort.c $(keys_sources)
examples_mergesort_LDADD = libcadge.la
examples_nbody_SOURCES = examples/nbody.c $(cluster_sources)
examples_nbody_LDADD = libcadge.la -lm
examples_queens_LDADD = libcadge.la
examples_quicksort_SOURCES = examples/quicksort.c $(keys_sources) $(rope_sources)
examples_quicksort_LDADD = libcadge.la
examples_tree_sum_LDADD = libcadge.la

examples_fftw_SOURCES = examples/fftw.c $(fftw_sources)
examples_fftw_CPPFLAGS = $(AM_CPPFLAGS) $(FFTW_CFLAGS)
examples_fftw_LDADD = libcadge.la $(FFTW_LIBS)
examples_jxl_SOURCES = examples/jxl.c $(jxl_sources)
examples_jxl_CPPFLAGS = $(AM_CPPFLAGS) $(JXL_CFLAGS)
examples_jxl_LDADD = libcadge.la $(JXL_LIBS)
