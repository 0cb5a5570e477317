# shellcheck shell=sh
# A recording states the date, the boot, cgroups and idle states. --command-only leaves other tasks
# out. Stock perf's own cgroups and date are read too.
# targets: x86-*

cgroups=/sys/fs/cgroup

# The guest has no idle driver. It halts, which is state 1, and a made-up sysfs names that.
record_idle_states() {
	cpus=sysfs/devices/system/cpu
	mkdir -p $cpus/cpu0/cpuidle/state0 $cpus/cpu0/cpuidle/state1
	cp /sys/devices/system/cpu/online /sys/devices/system/cpu/possible $cpus
	echo POLL >$cpus/cpu0/cpuidle/state0/name
	echo DOZE >$cpus/cpu0/cpuidle/state1/name
	cp -r $cpus/cpu0 $cpus/cpu1
	echo NAP >$cpus/cpu1/cpuidle/state1/name
	# shellcheck disable=SC2016  # for the inner shell
	record 0 -k cstate --sysfs sysfs -o idle.dat -- sh -c 'for cpu in 0 1 0 1; do taskset -c $cpu sleep 0.1; done'
}

in_guest() {
	record_idle_states
	# Until some controller is enabled, as systemd does, the kernel gives perf only the root cgroup.
	echo +memory >$cgroups/cgroup.subtree_control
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
	perf record -q -a --all-cgroups -k mono -e sched:sched_switch -o stock.moves -- \
		sh -c "echo \$\$ >$cgroups/second/cgroup.procs; /applets/uname; :" >/dev/null
	record 0 -k sched --clock local -o local.moves -- true
	date +%s >after
}

undo() {
	rmdir $cgroups/first $cgroups/second
}

check_date() {
	expect_between "$1: the date" "$(sql_value "SELECT sum(value) / 1000000000 FROM meta
		WHERE key IN ('first_ns', 'wall_offset_ns')" "$1")" "$(cat before)" "$(cat after)"
}

check_cgroups() {
	expect_value /first "SELECT cgroup FROM task_cgroups WHERE comm = 'yes'" "$1"
	expect_value /second "SELECT cgroup FROM task_cgroups WHERE comm = 'uname'" "$1"
}

on_host() {
	check_date local.moves
	check_date stock.moves
	check_cgroups stock.moves
	run_ok sql --csv "SELECT DISTINCT cpu, name FROM spans WHERE class = 'cstate' AND runtime_ns > 0 ORDER BY 1" idle.dat
	printf 'cpu,name\n0,DOZE\n1,NAP\n' | expect_stdout
	for backend in ftrace perf; do
		run_ok convert $backend.moves -o $backend.converted.dat
		for file in $backend.moves $backend.converted.dat; do
			expect_value "$(cat boot_id)" "SELECT value FROM meta WHERE key = 'boot_id'" "$file"
			check_date "$file"
			check_cgroups "$file"
		done

		run_ok info --csv $backend.command
		expect_in stdout recorded_tasks,some
		run_ok top --csv $backend.command
		expect_between "$backend: the time of the command's child" "$(csv_sum runtime_ns ,uname,)" 1
		expect_not_in stdout ,yes,
		expect_value 3 "SELECT count(DISTINCT tid) FROM spans WHERE class = 'syscall'" $backend.command
	done
}
