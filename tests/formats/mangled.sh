#!/bin/sh
# Every layout survives being cut and having bytes changed.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

sh "$top_srcdir/tests/formats/make_seeds" "$top_builddir/tests/mktrace" seeds
"$top_builddir/tests/mangle" seeds/perf/* seeds/tracedat/* seeds/text/*
