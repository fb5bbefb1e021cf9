# `make check` runs a few seconds of the soak, and `make soak` runs SOAK_SECONDS of it.
if HAVE_CHECK
check_PROGRAMS += tests/soak/soak
TESTS += tests/soak/soak
soak: tests/soak/soak$(EXEEXT)
	CK_RUN_CASE=soak SOAK_SECONDS="$${SOAK_SECONDS:-1200}" tests/soak/soak$(EXEEXT)
else
soak: need-check
endif
.PHONY: soak

tests_soak_soak_SOURCES = \
	tests/soak/activities.c tests/soak/activities.h \
	tests/soak/cast.c tests/soak/cast.h \
	tests/soak/footprint.c tests/soak/footprint.h \
	tests/soak/soak.c
tests_soak_soak_CPPFLAGS = $(TEST_CPPFLAGS)
tests_soak_soak_LDADD = tests/stress/libtree.la $(TEST_LIBS)
