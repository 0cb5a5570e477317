#!/bin/sh
# A built-in report takes shortcuts to a long result. A copy of its file takes none, and must give the same.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
need sqlite3

# More tasks and names take turns than _lookup() remembers, and more types on CPUs than the loader tallies.
awk 'BEGIN { for (i = 1; i <= 9000; i++) {
	cpu = i % 150; time = 1000000 + 10000 * i; prev = on[cpu] + 0; on[cpu] = tid = 100 + i * 7 % 1511
	print time, "cpu=" cpu, "tid=" prev, "sched_waking comm=t" tid, "pid=" tid, "prio=120"
	print time + 1000 + i % 999, "cpu=" cpu, "tid=" prev, "sched_switch prev_comm=t" prev, "prev_pid=" prev,
		"prev_prio=120 prev_state=1 next_comm=t" tid, "next_pid=" tid, "next_prio=120"
	print time + 3000, "cpu=" cpu, "tid=" tid, "softirq_raise vec=" i % 5
	print time + 4000, "cpu=" cpu, "tid=" tid, "softirq_raise vec=" i % 5
	print time + 5000, "cpu=" cpu, "tid=" tid, "softirq_entry vec=" i % 5
	print time + 6000 + i % 3000, "cpu=" cpu, "tid=" tid, "softirq_exit vec=" i % 5
} }' | make_trace long.data
run_ok import long.data -o long.db

# The copy is also given a window, so that it reads the public views.
same_as_a_copy() {
	run_ok queries "$1" -o copy.sql
	run_ok "$@" --query-file copy.sql --time 0,1 long.data
	[ "$(wc -l <stdout)" -gt 5000 ] || fail "$command_line: too few rows"
	mv stdout wanted
	expect_on 'long.data long.db' "$@" <wanted
}

same_as_a_copy sched-timehist
same_as_a_copy sched-timehist --csv
same_as_a_copy sched-timehist --state --next -w --show-prio
same_as_a_copy sched-timehist --min 0ns -n 't*' --prio 120
same_as_a_copy sched-timehist -s delay
same_as_a_copy timehist
same_as_a_copy timehist --json --with-task
same_as_a_copy timehist --raise last --min 1500ns
same_as_a_copy timehist -s runtime

# An index offers the rows in another order.
cp long.db indexed.db
sqlite3 indexed.db 'CREATE INDEX by_delay ON switch_facts (delay_ns); CREATE INDEX by_task ON run_facts (task)' ||
	fail 'cannot add indexes'
same_with_indexes() {
	run_ok "$@" long.db
	[ "$(wc -l <stdout)" -gt 5000 ] || fail "$command_line: too few rows"
	mv stdout wanted
	expect_on indexed.db "$@" <wanted
}

same_with_indexes timehist -t "$(seq -s , 100 1500)"
same_with_indexes sched-timehist --min 0ns

# The first stay on each CPU has no known delay, so a limit of 0 is still a filter.
run_ok sched-timehist --csv --min 0ns long.data
[ "$(wc -l <stdout)" = $((1 + 9000 - 150)) ] || fail "$command_line: $(wc -l <stdout) lines"

# A copy keeps its order, whatever it claims.
run_ok queries sched-timehist -o copy.sql
sed 's|/\*sort\*/ _place|& DESC|' copy.sql >reversed.sql
run_ok sched-timehist --csv --query-file reversed.sql long.data
tail -n +2 stdout | sort -c -rn || fail "$command_line: not in the copy's order"

# The write fails after the first few thousand rows, whether the shell counts in 512 or 1024 bytes.
(ulimit -f 750 && run 1 sched-timehist long.db -o cut)
expect_in stderr 'File too large'

expect_on 'long.data long.db' sql --csv "SELECT count(*) AS sums, sum(count) AS events, sum(last_ns - first_ns) =
	(SELECT sum(ns) FROM (SELECT max(ts) - min(ts) AS ns FROM ev_softirq_exit GROUP BY common_cpu)) AS spans_agree
	FROM event_totals WHERE source = (SELECT id FROM event_types WHERE name = 'softirq_exit')" <<'END'
sums,events,spans_agree
150,9000,1
END

expect_on long.db sql --csv "SELECT _lookup('tasks.tid', NULL) AS a, _lookup('tasks.tid', -5) AS b,
	(SELECT min(_lookup('tasks.comm', id) IS comm AND _lookup('tasks.tid', id) IS tid) FROM tasks) AS agrees" <<'END'
a,b,agrees
,,1
END
run 1 sql "SELECT _lookup('tasks.none', 1)" long.db
expect_in stderr 'no such column'
run 1 sql 'SELECT _push_row(1, 2)' long.db
expect_in stderr 'nowhere to write'
