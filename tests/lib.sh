# shellcheck shell=sh
# Shared by the golden tests. Each runs in a scratch folder and stops at its first failure.
set -eu

: "${top_srcdir:?run the tests with make check}" "${top_builddir:?}"
analyze=$top_builddir/kwork-analyze
# shellcheck disable=SC2034  # for the tests
samples=$top_srcdir/samples
scratch=$(mktemp -d)
cd "$scratch"

# In a pipeline or a subshell, `fail` ends only that. Its mark fails the test all the same.
failure_mark=$scratch.failed
finish() {
	last_status=$?
	[ ! -e "$failure_mark" ] || last_status=1
	rm -rf "$scratch" "$failure_mark"
	exit "$last_status"
}
trap finish EXIT

fail() {
	echo "FAIL: $*" >&2
	: >"$failure_mark"
	[ ! -s stderr ] || sed 's/^/  stderr: /' stderr >&2
	exit 1
}

# need PROGRAM...: skip the test unless all are installed.
need() {
	for program; do
		command -v "$program" >/dev/null || { echo "SKIP: no $program" >&2 && exit 77; }
	done
}

# make_trace FILE [OPTION]...: build a trace from the script on stdin. See tests/helper/README.md.
make_trace() {
	trace_file=$1
	shift
	"$top_builddir/tests/mktrace" "$@" -o "$trace_file" || fail "mktrace $* -o $trace_file"
}

# make_both NAME [OPTION]...: the same script as NAME.data (perf) and NAME.dat (trace.dat).
make_both() {
	trace_name=$1
	shift
	cat >"$trace_name.script"
	make_trace "$trace_name.data" "$@" <"$trace_name.script"
	make_trace "$trace_name.dat" "$@" <"$trace_name.script"
}

# run STATUS ARGUMENT...: run the analyzer into the files stdout and stderr, and expect STATUS.
run() {
	wanted_status=$1
	shift
	command_line="kwork-analyze $*"
	status=0
	"$analyze" "$@" >stdout 2>stderr || status=$?
	[ "$status" = "$wanted_status" ] || fail "$command_line: status $status, not $wanted_status"
}

run_ok() {
	run 0 "$@"
}

# The whole of stdout is the text on stdin.
expect_stdout() {
	diff -u - stdout >&2 || fail "$command_line: wrong output"
}

# expect_in FILE TEXT, expect_not_in FILE TEXT
expect_in() {
	grep -aqF -- "$2" "$1" || fail "$command_line: no '$2' in $1: $(head -n 40 "$1")"
}

expect_not_in() {
	! grep -aqF -- "$2" "$1" || fail "$command_line: '$2' in $1: $(head -n 40 "$1")"
}

# expect_on 'FILE...' ARGUMENT...: on each of the files, the command prints the text on stdin.
expect_on() {
	cat >expected
	inputs=$1
	shift
	for input in $inputs; do
		run_ok "$@" -i "$input"
		expect_stdout <expected
	done
}
