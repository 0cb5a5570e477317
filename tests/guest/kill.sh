# shellcheck shell=sh
# After kill -9 the file holds all but the last second, tracing has stopped, and the next
# recording clears the dead one's instance and nothing else.
# A want of memory ends a recorder in the same way.
# targets: x86-*

tracing_state() {
	(cd "${tracefs:?}" && cat tracing_on trace_clock buffer_size_kb saved_cmdlines_size set_event \
		trace_options instances/theirs/tracing_on instances/theirs/set_event)
}

# Under a limit that rises until it is enough, some recorder runs out after it has made its instance.
run_out_of_memory() {
	for kib in $(seq 1000 500 12000); do
		echo earlier >starved.dat
		sh -c "ulimit -d $kib; exec kwork-record -k softirq -o starved.dat -- true" 2>stderr && break
		for dead in "$tracefs"/instances/kwork-record-*; do
			[ -e "$dead" ] || continue
			expect_in stderr 'out of memory'
			[ "$(cat "$dead/tracing_on")" = 0 ] || fail "tracing goes on with $kib KiB"
			grep -qx earlier starved.dat starved.dat.old || fail "the earlier file is lost with $kib KiB"
			return 0
		done
	done
	fail "no recorder ran out of memory while it had an instance"
}

in_guest() {
	mkdir "$tracefs/instances/theirs"
	echo sched:sched_process_exec >"$tracefs/instances/theirs/set_event"
	tracing_state >before
	run_out_of_memory

	for backend in perf ftrace; do
		start_recorder --backend $backend -k irq,softirq,workqueue,sched -o $backend.killed
		workload
		printf 'last words' >/proc/self/comm
		sleep 1
		# On a stalled host, one second may pass with no save.
		wait_for has_grown $backend.killed "$(wc -c <$backend.killed)"
		printf sh >/proc/self/comm
		dead=$tracefs/instances/kwork-record-${recorder:?}
		kill -9 "$recorder"
		wait "$recorder" || true
	done
	[ "$(cat "$dead/tracing_on")" = 0 ] || fail "tracing goes on without the recorder"

	start_recorder -k softirq -o first.dat
	[ ! -e "$dead" ] || fail "the dead instance is still there"
	kwork-record -k softirq -o second.dat -- true 2>second.stderr || fail "$(cat second.stderr)"
	[ "$(cat "$tracefs/instances/kwork-record-$recorder/tracing_on")" = 1 ] ||
		fail "a second recorder disturbed the first"
	stop_recorder TERM
	tracing_state | diff before - || fail "someone else's tracing has changed"
	rmdir "$tracefs/instances/theirs"
	expect_no_instance

	record 0 --recover ftrace.killed -o recovered.dat
	expect_in stderr 'the recording did not finish'
	trace-cmd report recovered.dat | grep -q 'newcomm=last words' || fail "trace-cmd: recovered.dat"
	record 0 --recover perf.killed -o recovered.data
	perf script -i recovered.data | grep -q 'newcomm=last words' || fail "perf: recovered.data"
}

on_host() {
	for file in ftrace.killed perf.killed; do
		run_ok report --csv $file
		expect_in stderr 'the recording did not finish'
		expect_in stdout softirq,NET_RX,3
		grep -q '^workqueue,[a-z_]*,' stdout || fail "$file: no work function by name"
		expect_not_in stdout workqueue,0x
		run_ok switches --csv $file
		expect_in stdout 'last words'
	done
}
