# Each example checks its own answers, so each is a test too.
noinst_PROGRAMS += examples/demo
TESTS += examples/demo
examples_demo_LDADD = libcadge.la
