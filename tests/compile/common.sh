# shellcheck shell=sh
# Sourced by the tests that run a compiler. make gives them CC, CXX and top_srcdir, and runs them
# from the top of the build tree. CXX is empty where there is no C++17 compiler.
set -eu
: "${top_srcdir:?run this through make check}" "${CC:?}" "${CXX=}"

skip() {
    echo "skipped: $1"
    exit 77
}

fail() {
    echo "failed: $1" >&2
    exit 1
}

# These count as native tests: see tests/support/suite.h.
case " ${CK_EXCLUDE_TAGS-} " in
*" native "*) skip "native tests are excluded" ;;
esac

# shellcheck disable=SC2034
here=$top_srcdir/tests/compile
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C

# compile c|c++ ARGUMENT...: runs the compiler for that language, with a user's flags only.
compile() {
    language=$1
    shift
    # shellcheck disable=SC2086 # A compiler's name may come with options.
    case $language in
    c) $CC -std=c11 -I"$top_srcdir/include" -x c "$@" ;;
    c++) $CXX -std=c++17 -I"$top_srcdir/include" -x c++ "$@" ;;
    esac
}

# shellcheck disable=SC2034
languages="c${CXX:+ c++}"

# link_program OUTPUT ARGUMENT...: links C objects with the library as it was built.
link_program() {
    # shellcheck disable=SC2086
    ./libtool --quiet --tag=CC --mode=link $CC -no-install -pthread -o "$@" libcadge.la
}
