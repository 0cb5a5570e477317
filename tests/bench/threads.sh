#!/bin/sh
# Two threads give what one gives, on a trace large enough for each path that has a second thread.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

[ "$(nproc)" -gt 1 ] && command -v taskset >/dev/null || exit 77
one_cpu=$(taskset -cp $$ | sed 's/.*: *//; s/[-,].*//')

"$top_builddir/tests/generate" 90000 3 | make_both busy
[ "$(wc -c <busy.data)" -gt 5000000 ] || fail 'too small for the first pass to be shared'
# A hole in each half, and a cut end.
head -c 6000000 busy.data >damaged.data
for block in 300 1100; do
	dd if=/dev/zero of=damaged.data bs=4096 seek=$block count=1 conv=notrunc 2>/dev/null
done

same_on_one_cpu() {
	run_ok "$@"
	[ -s stdout ] || fail "$command_line: no output"
	taskset -c "$one_cpu" "$analyze" "$@" >alone 2>alone-notes
	cmp stdout alone || fail "$command_line: other output than on one CPU"
	cmp stderr alone-notes || fail "$command_line: other notes than on one CPU"
}

for input in busy.data busy.dat; do
	same_on_one_cpu report --csv $input
	same_on_one_cpu timehist $input
	same_on_one_cpu sched-timehist --json $input
done
# A thread decodes ahead of a long scan, whether that reads to the end or stops short of it.
[ "$("$analyze" sql --csv busy.data 'SELECT count(*) FROM timeline_facts' | tail -n 1)" -gt 30000 ] ||
	fail 'too few stretches for a thread to decode'
for last in 'max(time_ns)' 'CAST(avg(time_ns) AS INTEGER)'; do
	same_on_one_cpu sql --csv busy.data "SELECT * FROM _task_facts((SELECT json_group_array(id) FROM tasks), 0,
		(SELECT $last FROM timeline_facts))"
done
same_on_one_cpu states --csv busy.data
# Other threads unpack the chunks, and leave a damaged one to the reader.
make_trace packed.dat --compress zstd <busy.script
cp packed.dat damaged.dat
dd if=/dev/zero of=damaged.dat bs=64 seek=$(($(wc -c <packed.dat) / 128)) count=1 conv=notrunc 2>/dev/null
same_on_one_cpu report --csv packed.dat
expect_in stdout work7
same_on_one_cpu timehist --csv damaged.dat
expect_in stderr damaged
same_on_one_cpu timehist --csv --formats-from busy.dat damaged.data
expect_in stderr damaged
same_on_one_cpu sql 'SELECT * FROM ev_sched_switch' --csv "$samples/x86-kwork.perf.data"
same_on_one_cpu sql 'SELECT * FROM tasks' "$samples/x86-kwork.perf.data"
same_on_one_cpu counters --samples "$samples/x86-leader.perf.data"
run_ok import busy.data -o two.db
taskset -c "$one_cpu" "$analyze" import busy.data -o one.db 2>/dev/null
[ "$(wc -c <two.db)" -gt 4000000 ] || fail 'too small for the pages to be written by a thread'
cmp one.db two.db || fail 'import: another database than on one CPU'

# A failure on either thread ends both.
status=0
"$analyze" timehist busy.data >/dev/full 2>stderr || status=$?
[ $status = 1 ] || fail "status $status on a full disk"
(ulimit -f 2000 && run 1 sql 'SELECT *, * FROM ev_softirq_entry, (VALUES (1), (2), (3))' busy.dat -o cut)
expect_in stderr 'cut: '
run 1 sql 'SELECT iif(id < 9000, id, abs(-9223372036854775807 - 1)) FROM kwork' --csv busy.dat
expect_in stderr 'integer overflow'
(ulimit -f 500 && run 1 import busy.data -o busy.db)
expect_in stderr 'File too large'
(ulimit -f 4000 && run 1 import busy.data -o busy.db)
expect_in stderr 'File too large'
