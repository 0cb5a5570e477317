# shellcheck shell=sh
# -C, -p, -g and --filter choose the same events in both back ends.
# targets: x86-*

in_guest() {
	mkfifo go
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
	done
	trace-cmd report ftrace.cpu | grep -q '=> .*do_softirq' || fail "trace-cmd shows no stack"
	perf script -i perf.cpu | grep -q 'do_syscall_64+' || fail "perf shows no stack"
}

on_host() {
	for backend in ftrace perf; do
		run_ok report --csv $backend.cpu
		expect_between "$backend: NET_RX on CPU 1" "$(csv_sum count ^softirq,NET_RX,3,1,)" 3
		[ "$(wc -l <stdout)" = 2 ] || fail "$backend: other CPUs or vectors: $(cat stdout)"
		run_ok sql --csv 'SELECT filename FROM ev_sched_process_exec' $backend.pid
		printf 'filename\n/applets/uname\n/applets/true\n' | expect_stdout
	done
}
