# shellcheck shell=sh
# -C, -p, -g and --filter choose the same events in both back ends, and reports know what was left out.
# targets: x86-*

# A task takes ten naps, while another keeps its CPU busy. One recorder has the CPU, and one the task.
record_naps() {
	in_background taskset -c 1 yes
	# shellcheck disable=SC2016  # for the inner shell
	taskset -c 1 sh -c 'printf napper >/proc/self/comm; exec 3<>silence; read -r _ <go
		for _ in 1 2 3 4 5 6 7 8 9 10; do read -r -t 0.1 _ <&3; done; :' &
	napper=$!
	wait_for grep -qx napper /proc/$napper/comm
	start_recorder --backend "$backend" -k sched -C 1 -o "$backend.one_cpu"
	start_recorder --backend "$backend" -k sched -p $napper -o "$backend.one_process"
	echo >go
	wait $napper "${recorder:?}"
	stop_recorders
	stop_loads
}

in_guest() {
	mkfifo go silence
	# shellcheck disable=SC2016  # for the inner shell
	pings='for cpu in 0 1; do taskset -c $cpu ping -q -c 3 -i 0.01 127.0.0.1; done'
	for backend in ftrace perf; do
		record 0 --backend $backend -k none -e 'irq:softirq_e*' --filter 'vec == 3' -C 1 -g \
			-o $backend.cpu -- sh -c "$pings" >/dev/null

		# It ends by itself with the process.
		sh -c 'read -r _ <go; /applets/uname; /applets/true; :' >/dev/null &
		start_recorder --backend $backend -k none -e sched_process_exec -p $! -o $backend.pid
		/applets/date >/dev/null
		echo >go
		wait

		record_naps
	done
	trace-cmd report ftrace.cpu | grep -q '=> .*do_softirq' || fail "trace-cmd shows no stack"
	perf script -i perf.cpu | grep -q 'do_syscall_64+' || fail "perf shows no stack"
}

check_one_cpu() {
	run_ok info --csv "$1"
	expect_in stdout recorded_cpus,1
	run_ok top --per-cpu --csv "$1"
	expect_in stderr 'only CPU 1 was recorded'
	[ "$(sed 1d stdout | cut -d, -f1)" = 1 ] || fail "$1: not CPU 1 alone: $(cat stdout)"
	run_ok sched-latency --csv "$1"
	expect_between "$1: the napper's waits" "$(csv_sum count ,napper,)" 10
}

check_one_process() {
	run_ok info --csv "$1"
	expect_in stdout recorded_tasks,some
	run_ok top --csv "$1"
	expect_in stderr 'only some tasks were recorded'
	expect_between "$1: the napper's time" "$(csv_sum runtime_ns ,napper,)" 1
	expect_not_in stdout ,yes,
	run_ok sched-latency --csv "$1"
	expect_in stderr 'only some tasks were recorded'
	expect_not_in stderr 'most waits and stays are missing'
	# The perf back end sees no wakeup that happens while another task has the CPU.
	[ "$backend" = perf ] || expect_between "$1: the napper's waits" "$(csv_sum count ,napper,)" 10
}

on_host() {
	for backend in ftrace perf; do
		run_ok report --csv $backend.cpu
		expect_between "$backend: NET_RX on CPU 1" "$(csv_sum count ^softirq,NET_RX,3,1,)" 3
		[ "$(wc -l <stdout)" = 2 ] || fail "$backend: other CPUs or vectors: $(cat stdout)"
		run_ok sql --csv 'SELECT filename FROM ev_sched_process_exec' $backend.pid
		printf 'filename\n/applets/uname\n/applets/true\n' | expect_stdout
		check_one_cpu $backend.one_cpu
		check_one_process $backend.one_process
	done
}
