# shellcheck shell=sh
# Runs one test's on_host in the folder that its in_guest left, with the helpers of tests/lib.sh.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

on_host() {
	:
}

# csv_sum COLUMN [PATTERN]: the sum of a column of stdout, over the rows that match.
csv_sum() {
	awk -F, -v name="$1" -v pattern="${2:-}" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) from_end = NF - i; next }
		from_end == "" { exit 1 }
		$0 ~ pattern { sum += $(NF - from_end) }
		END { printf "%.0f\n", sum }' stdout
}

# sql_value STATEMENT FILE: print the one value that the statement selects.
sql_value() {
	run_ok sql --csv "$@"
	sed 1d stdout
}

# expect_between WHAT VALUE LEAST [MOST]
expect_between() {
	[ "$2" -ge "$3" ] || fail "$1 is $2, less than $3"
	[ "$2" -le "${4:-$2}" ] || fail "$1 is $2, more than $4"
}

# expect_value WANTED STATEMENT FILE
expect_value() {
	value=$(sql_value "$2" "$3")
	[ "$value" = "$1" ] || fail "$3: '$value' and not '$1' from: $2"
}

# expect_perf_total NAME EVENT: the analyzer's total is the sum of the periods that perf prints.
expect_perf_total() {
	total=$(awk -v event="$2:" '$2 == event { sum += $1 } END { printf "%.0f", sum }' "$1.text")
	expect_between "perf's $2" "$total" 1
	run_ok counters --csv "$1.data"
	expect_between "$2" "$(csv_sum total "^$2,")" "$total" "$total"
}

# shellcheck source=/dev/null
. "$1.sh"
cd "$1"
on_host
