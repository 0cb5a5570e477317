# shellcheck shell=sh
# The default classes take in a partition's hypervisor calls.
# targets: ppc64le

in_guest() {
	for backend in ftrace perf; do
		start_recorder --backend $backend -o $backend.out
		workload
		stop_recorder
	done
	trace-cmd report ftrace.out | grep -c ' hcall_exit: ' >ftrace.exits
	perf script -i perf.out -F event | grep -c hcall_exit >perf.exits
}

on_host() {
	for backend in ftrace perf; do
		run_ok hcall --csv $backend.out
		expect_between "$backend: H_EOI" "$(csv_sum count ^H_EOI,)" 10
		# Each CPU may be inside a call or two at either end.
		exits=$(cat $backend.exits)
		expect_between "$backend: hcalls" "$(csv_sum count)" $((exits - 4)) $((exits + 4))
	done
}
