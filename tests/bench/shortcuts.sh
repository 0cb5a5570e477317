#!/bin/sh
# A report of a raw trace leaves out work that it does not show. It must equal that of the database.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

"$top_builddir/tests/generate" 20000 3 >whole
make_both busy <whole
# With a loss, a warning gives its share of all events, which includes those that were left out.
awk '{ print } NR == 9000 { print $1 + 1, $2, "lost count=4000" }' whole | make_both lossy
# A raise is the first and the last event of a CPU, and the only one of a task.
make_both edges <<'END'
1000 cpu=0 tid=7 softirq_raise vec=3
2000 cpu=0 tid=7 softirq_entry vec=3
3000 cpu=0 tid=7 softirq_exit vec=3
3500 cpu=0 tid=7 softirq_raise vec=3
3600 cpu=0 tid=7 softirq_raise vec=3
4000 cpu=0 tid=8 softirq_raise vec=3
5000 cpu=0 tid=7 sched_switch prev_pid=7 prev_comm=a prev_prio=120 prev_state=0 next_pid=9 next_comm=b next_prio=120
6000 cpu=0 tid=9 sched_switch prev_pid=9 prev_comm=b prev_prio=120 prev_state=1 next_pid=7 next_comm=a next_prio=120
9000 cpu=0 tid=7 softirq_raise vec=3
END

for input in busy.data busy.dat lossy.data lossy.dat edges.data edges.dat; do
	run_ok import $input -o all.db
	for report in report top latency sched-latency info; do
		run_ok $report --csv all.db
		grep -v '^\(source\|file\|needs\)' stdout >expected
		sed "s/all.db/$input/" stderr >expected-notes
		run_ok $report --csv $input
		grep -v '^\(source\|file\|needs\)' stdout | diff -u expected - >&2 || fail "$command_line: other rows"
		diff -u expected-notes stderr >&2 || fail "$command_line: other notes"
	done
done
