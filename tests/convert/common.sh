# shellcheck shell=sh
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# expect_same FILE FILE ARGUMENT...: the command prints the same for both, and at least two lines.
expect_same() {
	first=$1 second=$2
	shift 2
	run_ok "$@" -i "$first"
	mv stdout expected
	[ "$(wc -l <expected)" -ge 2 ] || fail "$command_line: nothing to compare"
	run_ok "$@" -i "$second"
	expect_stdout <expected
}

# expect_rows FILE SQL: the rows, as CSV with no header, are the text on stdin.
expect_rows() {
	run_ok sql --csv "$1" "$2" </dev/null
	sed -i 1d stdout
	expect_stdout
}
