# shellcheck shell=sh
# A task that never leaves its CPU causes no event. That is a result in top, check and diff.
# targets: x86-*
# programs: spinner

# The task has a real-time priority, but the kernel still lets others in once a second. If that
# is just before or after the recording, the recorder cannot tell who held the CPU, and names nobody.
record_silence() {
	for _ in $(seq 20); do
		record 0 --backend "$1" -k irq -e sched:sched_switch -C 1 -d 20ms -o "$1.perfect"
		grep -q ' 0 events' stderr || continue
		kwork-analyze top "$1.perfect" >shares 2>&1
		grep -q 'does not show who held' shares || return 0
	done
	fail "$1: CPU 1 was never left alone"
}

in_guest() {
	taskset -p 1 $$ >/dev/null
	in_background sh -c 'exec taskset -c 1 ../files/spinner >ready'
	wait_for grep -q spinning ready
	for backend in ftrace perf; do record_silence $backend; done
}

on_host() {
	echo 'irq * runtime max < 1ns' >budget
	for file in ftrace.perfect perf.perfect; do
		run_ok top --csv $file
		expect_between "$file: the time of the lone task" "$(csv_sum runtime_ns ,spinner,)" 20000000
		run_ok check budget $file
	done
	run_ok diff ftrace.perfect perf.perfect
}
