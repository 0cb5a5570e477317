#!/bin/sh
# perf and trace-cmd read what convert writes, and find every event.
# shellcheck source=tests/convert/common.sh
. "${top_srcdir:?}/tests/convert/common.sh"

perf --version >/dev/null 2>&1 && command -v trace-cmd >/dev/null || exit 77
export HOME="$scratch"

tally() {
	sort | uniq -c | awk '{ print $2 "," $1 }'
}

check() {
	input=$1 for_perf=$2 for_trace_cmd=$3
	run_ok sql --csv "$input" 'SELECT name, count FROM event_types WHERE is_tracepoint AND count' </dev/null
	sed 1d stdout | sort >expected
	# shellcheck disable=SC2086  # lists of words
	run_ok convert "$input" $for_perf -o out.data && run_ok convert "$input" $for_trace_cmd -o out.dat
	perf script -f -i out.data -F event 2>stderr | sed 's/.*:\(.*\): *$/\1/' | tally | sort |
		diff -u expected - || fail "perf script on $input"
	trace-cmd report -i out.dat 2>stderr | sed -n 's/.* [0-9]*\.[0-9]\{6\}: \([a-z_]*\): .*/\1/p' | tally | sort |
		diff -u expected - || fail "trace-cmd report on $input"
}

check "$samples/x86-kwork.perf.data" '' '--file-version 6'
check "$samples/arm32-kwork.trace.dat" '-z 1' ''
perf script -f -i out.data -F comm | grep -q 'Web Content' || fail 'perf knows no names'
trace-cmd report -i out.dat | grep -q 'function vmstat_' || fail 'trace-cmd knows no symbols'

make_both lost <<'END'
1000 cpu=0 softirq_entry vec=3
6000 cpu=0 lost count=42
6000 cpu=0 softirq_exit vec=3
END
run_ok convert lost.data -o out.dat
trace-cmd report -i out.dat | grep -q '42 EVENTS DROPPED' || fail 'trace-cmd sees no loss'
run_ok convert lost.dat -o out.data
perf script -f -i out.data --show-lost-events 2>&1 | grep -q 'LOST lost 42' || fail 'perf sees no loss'
