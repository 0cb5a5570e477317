#!/bin/sh
# Records that perf record wrote twice count once. Records that only look alike all count.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# raises CPU TIME...: the same event at each time.
raises() {
	cpu=$1
	shift
	printf "%s cpu=$cpu softirq_raise vec=3\n" "$@"
}

# expect_times DROPPED TIMES: in every layout of the script on stdin, CPU 0 has events at TIMES.
expect_times() {
	cat >times.script
	for layout in --cpus=2 --big-endian --pipe --threads --compress=zstd; do
		rm -rf times.data
		make_trace times.data "$layout" <times.script
		expect_rows times.data "SELECT group_concat(ts, ' ')
			FROM (SELECT ts FROM events WHERE cpu = 0 ORDER BY 1)" "$2"
		if [ "$1" = 0 ]; then
			expect_quiet
		else
			expect_in stderr "has $1 records that perf record wrote twice"
		fi
	done
}

# The copy starts a dump, and in the file it follows an earlier time of another CPU.
{ raises 0 10 20 30 && raises 1 15 && echo round && raises 0 20 30 40; } | expect_times 2 '10 20 30 40'
# It is all that is left of the file.
{ raises 0 10 20 30 && raises 0 10 20 30; } | expect_times 3 '10 20 30'
# It covers several dumps.
{
	raises 0 10 20 && raises 1 21 && raises 0 30 && echo round && raises 0 40 && raises 1 41
	raises 0 20 30 40 50
} | expect_times 3 '10 20 30 40 50'
# It holds a late record.
{ raises 0 10 20 40 30 50 && raises 0 20 40 30 50 60; } | expect_times 4 '10 20 30 40 50 60'
# It starts or ends with one of the two records that are out of order.
raises 0 10 20 40 30 50 40 30 50 60 | expect_times 3 '10 20 30 40 50 60'
raises 0 10 20 40 30 20 40 30 50 | expect_times 3 '10 20 30 40 50'
# Two CPUs have one each, side by side.
{ raises 0 10 20 30 && raises 1 10 20 30 20 30 && raises 0 20 30 40; } | expect_times 4 '10 20 30 40'
# The clock stands still across both of its ends.
{ raises 0 10 10 10 20 20 && raises 0 10 10 20 20 20 30; } | expect_times 4 '10 10 10 20 20 20 30'
# It comes again, and another comes later.
{ raises 0 10 20 10 20 10 20 30 40 50 40 50; } | expect_times 6 '10 20 30 40 50'
# It is longer than the first read.
# shellcheck disable=SC2046  # a word for each time
{ raises 0 $(seq 3000) && raises 0 $(seq 1001 3500); } | expect_times 2000 "$(seq -s ' ' 3500)"

# No step back.
{ raises 0 10 20 20 && echo round && raises 0 20 20 30; } | expect_times 0 '10 20 20 20 20 30'
# A late record, and then the last time again.
raises 0 10 30 20 30 | expect_times 0 '10 20 30 30'
# Not the CPU's last records.
raises 0 10 20 30 10 20 40 | expect_times 0 '10 10 20 20 30 40'
# The same times, with other bytes.
{ raises 0 10 20 30 10 20 && echo '30 cpu=0 softirq_raise vec=4'; } | expect_times 0 '10 10 20 20 30 30'

# The same times, where the second half is another CPU's.
{ raises 0 10 20 30 20 && raises 1 30; } | expect_times 0 '10 20 20 30'

# The file is cut in each of its records, some of which are a copy. No time may then come twice.
for layout in --cpus=2 --big-endian --pipe; do
	raises 0 10 20 40 30 50 20 40 30 50 | make_trace whole.data "$layout"
	cuts_in_copy=0
	for size in $(seq "$(wc -c <whole.data)" -56 56); do
		head -c "$size" whole.data >cut.data
		"$analyze" sql --csv cut.data 'SELECT count(*), count(DISTINCT ts) FROM events' \
			>stdout 2>stderr || continue
		tail -n 1 stdout | grep -qx '\(.*\),\1' || fail "a time comes twice in $size bytes"
		! grep -q 'has [123] records that' stderr || cuts_in_copy=$((cuts_in_copy + 1))
	done
	[ "$cuts_in_copy" -ge 3 ] || fail "only $cuts_in_copy cuts were inside the copy"
done

# A loss at the start of the copy counts once. Another of the same size is a new one.
loss() { echo "$1 cpu=0 lost count=3"; }
{
	raises 0 10 && loss 20 && raises 0 20 30 && echo round
	loss 20 && raises 0 20 30 40 && loss 50 && raises 0 50
} | make_trace losses.data
expect_rows losses.data 'SELECT count(*), sum(lost) FROM gaps' 2,6
expect_rows losses.data 'SELECT count(*) FROM events' 5

# A run in the copy keeps its delay, and a switch there leaves no task's time unknown.
cat >copied.script <<'END'
1000 cpu=0 tid=7 softirq_raise vec=3
1500 cpu=0 tid=7 softirq_entry vec=3
1700 cpu=0 tid=7 softirq_exit vec=3
2000 cpu=0 sched_switch prev_comm=a prev_pid=7 prev_state=1 next_comm=b next_pid=8
END
{ cat copied.script && echo round && cat copied.script; } | make_trace runs.data
expect_rows runs.data 'SELECT start_ns, runtime_ns, delay_ns FROM kwork' 1500,200,500
[ "$(wc -l <stderr)" = 1 ] || fail 'more than the warning of the copy'
run_ok import --strict runs.data -o runs.db
expect_rows runs.db 'SELECT count(*) FROM events' 4
expect_in stderr 'has 4 records that perf record wrote twice'
