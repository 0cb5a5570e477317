#!/bin/sh
# When it goes wrong, the message says what, and what to do next.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both work <"$top_srcdir/tests/analyze/work.script"
make_trace counter.dat --clock counter <"$top_srcdir/tests/analyze/work.script"
echo '1000 cpu=0 sched_wakeup pid=7' | make_trace other.dat
echo 'enable softirq_entry' | make_trace empty.data

fails() {
	wanted=$1
	shift
	run 1 "$@"
	expect_in stderr "$wanted"
	[ ! -s stdout ] || fail "$command_line: printed data"
}

fails 'irq:irq_handler_entry and irq:irq_handler_exit' report other.dat
fails 'kwork-record -k irq,softirq,workqueue' timehist other.dat
fails 'irq:softirq_raise and irq:softirq_entry' latency other.dat
fails 'kwork-record -k hcall' hcall work.dat
fails 'kwork-record -k sched' top other.dat
fails 'so it has no delay' latency -k irq work.dat
fails 'spans 1.000000000,1.015000000' --time 5,6 work.dat
fails 'spans 1.000000000,1.015000000' --time ,0.5 work.data
fails 'the highest in the trace is 1' -C 2 work.dat
fails 'clock (counter) does not count time' counter.dat
fails 'missing.dat: No such file' missing.dat
fails 'is the input' work.dat -o work.dat
fails 'cannot write nowhere/out' work.dat -o nowhere/out
head -c 200 /dev/zero >zeros
fails 'zeros: offset 0' zeros

run_ok events --csv counter.dat
expect_in stdout 'irq:softirq_raise,3'
run_ok events --csv empty.data
echo event,count | expect_stdout

# A failed report leaves an earlier output as it was.
echo precious >out
fails 'kwork-record -k hcall' hcall work.dat -o out
[ "$(cat out)" = precious ] || fail 'a failed report replaced its output'

for words in 'report work.dat' 'timehist --csv work.dat' 'queries report' --help; do
	status=0
	# shellcheck disable=SC2086  # several words
	"$analyze" $words >/dev/full 2>stderr || status=$?
	[ "$status" = 1 ] || fail "$words: status $status on a full disk"
	expect_in stderr 'No space left on device'
done

# Nothing pairs across a loss, and every report says how much is missing.
make_both lossy <<'END'
1000000 cpu=0 irq_handler_entry irq=5 name=disk
2000000 cpu=0 irq_handler_exit irq=5
3000000 cpu=0 softirq_raise vec=4
4000000 cpu=0 irq_handler_entry irq=5 name=disk
9000000 cpu=0 lost count=94
9000000 cpu=0 irq_handler_exit irq=5
11000000 cpu=0 softirq_entry vec=4
END
for input in lossy.data lossy.dat; do
	run_ok --csv $input
	expect_in stdout 'irq,disk,5,0,1,1000000,1000000,1000000,1000000,2000000,2,'
	expect_in stderr '94 events (94.000%) were lost in 1 gap, 5.000 ms of CPU time (50.00% of the trace)'
	run_ok latency --csv $input
	expect_not_in stdout BLOCK
	expect_in stderr '94 events'
done
