# shellcheck shell=sh
# A full disk ends the recording with an error and a readable file.
# targets: x86-*

in_guest() {
	mkdir small
	mount -t tmpfs -o size=64k tmpfs small
	echo precious >small/out
	record 1 -k softirq -o small/out -- true
	expect_in stderr 'small/out: cannot write: No space left on device'
	[ "$(cat small/*)" = precious ] || fail "a recording that never began moved the last one"
	rm small/out

	mount -o remount,size=4m small
	for backend in ftrace perf; do
		# The disk fills up some way into the recording.
		start_recorder --backend $backend -k softirq,sched -o small/out
		workload
		size=$(wc -c <small/out)
		wait_for sh -c "[ \$(wc -c <small/out) -gt $((size + 4096)) ]"
		cat /dev/zero >small/filler 2>/dev/null || true
		status=0
		wait "${recorder:?}" || status=$?
		[ $status = 1 ] || fail "$backend: status $status"
		expect_in stderr 'small/out: cannot write: No space left on device; what was written is kept'
		mv small/out $backend.full
		rm small/filler
	done

	# There is room for the journal, but not for the standard file beside it.
	start_recorder -k softirq -o small/out
	workload
	mount -o remount,size=$(($(wc -c <small/out) + 500000)) small
	kill -INT "$recorder"
	! wait "$recorder" || fail "success with no room for the trace.dat"
	expect_in stderr 'what was written is kept'
	[ "$(ls small)" = out ] || fail "left behind: $(ls small)"
	mv small/out whole.journal
	umount small
	expect_no_instance
}

on_host() {
	for file in ftrace.full perf.full whole.journal; do
		run_ok report --csv $file
		expect_between "$file: NET_RX runs" "$(csv_sum count ^softirq,NET_RX,)" 20
	done
	expect_not_in stderr 'did not finish'
}
