#!/bin/sh
# The helpers of the other tests can fail, wherever they are called.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# ends_with STATUS SCRIPT. A wrong status ends this test without the help of `fail`.
ends_with() {
	status=0
	sh -c ". \"\$top_srcdir/tests/lib.sh\"; $2" 2>/dev/null || status=$?
	[ "$status" = "$1" ] || { echo "status $status, not $1, from: $2" >&2 && exit 1; }
}

ends_with 0 'need sh'
ends_with 77 'need sh no-such-program'
ends_with 1 'true | fail in a pipeline && true; true'
ends_with 1 '(fail in a subshell) || true; need no-such-program'
ends_with 1 'command_line=; echo a >stdout; echo b | expect_stdout && true; true'
