# shellcheck shell=sh
# A recording states the date, the boot and the cgroups, and `convert` keeps them. --command-only
# leaves other tasks out. A task that never leaves its CPU is a result, though it causes no event.
# targets: x86-*

cgroups=/sys/fs/cgroup

# The guest has no isolated CPU, so this tries until nothing else has come to CPU 1.
record_perfect_run() {
	for _ in $(seq 30); do
		record 0 --backend "$1" -k irq,sched -C 1 -d 20ms -o "$1.perfect"
		! grep -q ' 0 events' stderr || return 0
	done
	fail "$1: CPU 1 was never left alone"
}

in_guest() {
	mkdir $cgroups/first $cgroups/second
	cat /proc/sys/kernel/random/boot_id >boot_id
	in_background taskset -c 1 sh -c "echo \$\$ >$cgroups/first/cgroup.procs; exec yes"
	wait_for grep -qx yes "/proc/${load:?}/comm"
	date +%s >before
	for backend in ftrace perf; do
		record 0 --backend $backend -k sched -o $backend.moves -- \
			sh -c "echo \$\$ >$cgroups/second/cgroup.procs; /applets/uname; :" >/dev/null
		record 0 --backend $backend -k sched,syscall --command-only -o $backend.command -- \
			taskset -c 1 sh -c '/applets/sleep 0.1; /applets/uname; :' >/dev/null
	done
	record 0 -k sched --clock local -o local.moves -- true
	date +%s >after
	taskset -p 1 $$ >/dev/null
	for backend in ftrace perf; do record_perfect_run $backend; done
}

undo() {
	rmdir $cgroups/first $cgroups/second
}

check_date() {
	expect_value "$(cat boot_id)" "SELECT value FROM meta WHERE key = 'boot_id'" "$1"
	expect_between "$1: the date" "$(sql_value "SELECT sum(value) / 1000000000 FROM meta
		WHERE key IN ('first_ns', 'wall_offset_ns')" "$1")" "$(cat before)" "$(cat after)"
}

check_cgroups() {
	expect_value /first "SELECT cgroup FROM task_cgroups WHERE comm = 'yes'" "$1"
	expect_value /second "SELECT cgroup FROM task_cgroups WHERE comm = 'uname'" "$1"
}

on_host() {
	check_date local.moves
	for backend in ftrace perf; do
		run_ok convert $backend.moves -o $backend.converted.dat
		for file in $backend.moves $backend.converted.dat; do
			check_date "$file"
			check_cgroups "$file"
		done

		run_ok info --csv $backend.command
		expect_in stdout recorded_tasks,some
		run_ok top --csv $backend.command
		expect_between "$backend: the time of the command's child" "$(csv_sum runtime_ns ,uname,)" 1
		expect_not_in stdout ,yes,
		expect_value 3 "SELECT count(DISTINCT tid) FROM spans WHERE class = 'syscall'" $backend.command

		run_ok top --csv $backend.perfect
		expect_between "$backend: the time of the lone task" "$(csv_sum runtime_ns ,yes,)" 20000000
		echo 'irq * runtime max < 1ns' >budget
		run_ok check budget $backend.perfect
	done
}
