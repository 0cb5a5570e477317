# shellcheck shell=sh
# --ring writes nothing until asked, and then the latest events, with what it dropped as a gap.
# targets: x86-* arm32

mark() {
	printf %s "$1" >/proc/self/comm
}

# Far more switches than the ring holds, on each CPU. The recorder goes along and outranks the load,
# so a host that stalls one CPU cannot leave the ring to overflow.
churn() {
	renice -n -20 -p "${recorder:?}"
	for cpu in 0 1; do
		taskset -p $((1 << cpu)) "$recorder" >/dev/null
		taskset -c $cpu perf bench sched pipe -l 4000 >/dev/null
	done
}

in_guest() {
	for backend in ftrace perf; do
		start_recorder --backend $backend -k sched --ring 512K -o $backend.out
		mark too-early
		mark sh
		churn
		mark in-first
		mark sh
		[ ! -e $backend.out ] || fail "$backend wrote before it was asked to"
		kill -USR2 "${recorder:?}"
		wait_for grep -q 'saved the ring' stderr
		cp $backend.out $backend.first
		mark in-second
		mark sh
		stop_recorder
		cp stderr $backend.summary
	done
	trace-cmd report ftrace.first | grep -q newcomm=in-first || fail "trace-cmd: the first save"
	perf script -i perf.first | grep -q newcomm=in-first || fail "perf: the first save"
	expect_no_instance
}

renames_in() {
	run_ok sql --csv 'SELECT newcomm FROM ev_task_rename' "$1"
	grep -e too-early -e in- stdout | tr '\n' ' '
}

on_host() {
	for backend in ftrace perf; do
		[ "$(renames_in $backend.first)" = 'in-first ' ] || fail "$backend.first: $(cat stdout)"
		[ "$(renames_in $backend.out)" = 'in-first in-second ' ] || fail "$backend.out: $(cat stdout)"
		overwritten=$(sed -n 's/.* 0 lost, \([0-9]*\) overwritten.*/\1/p' $backend.summary)
		expect_between "$backend: overwritten" "$overwritten" 1000
		run_ok sql --csv 'SELECT sum(lost) AS missing FROM gaps' $backend.out
		expect_between "$backend: events in gaps" "$(csv_sum missing)" "$overwritten" "$overwritten"
		run_ok events --csv $backend.out
		expect_in $backend.summary " $(csv_sum count) events"
	done
}
