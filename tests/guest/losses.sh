# shellcheck shell=sh
# Events that a full buffer lost are counted, and the analyzer finds the same number.
# targets: x86-*

in_guest() {
	for backend in ftrace perf; do
		start_recorder --backend $backend -k sched -m 16K -o $backend.out
		kill -STOP "${recorder:?}"
		perf bench sched pipe -l 1000 >/dev/null
		kill -CONT "$recorder"
		stop_recorder
		expect_in stderr 'events were lost because a buffer of 16 KiB filled up: give a larger -m'
		cp stderr $backend.summary
	done
}

on_host() {
	for backend in ftrace perf; do
		lost=$(sed -n 's/.* events, \([0-9]*\) lost.*/\1/p' $backend.summary)
		expect_between "$backend: lost" "$lost" 1000
		run_ok sql --csv 'SELECT sum(lost) AS missing FROM gaps' $backend.out
		expect_between "$backend: events in gaps" "$(csv_sum missing)" "$lost" "$lost"
	done
}
