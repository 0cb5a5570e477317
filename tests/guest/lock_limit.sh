# shellcheck shell=sh
# A perf ring that the lock limit has shrunk still wakes the recorder long before it is full.
# targets: x86-*

limit=/proc/sys/kernel/perf_event_mlock_kb

undo() {
	[ -z "${usual:-}" ] || echo "$usual" >$limit
}

in_guest() {
	usual=$(cat $limit)
	echo 260 >$limit
	# The recorder outranks the load on their one CPU, so it hardly falls behind on a busy host.
	start_command taskset -c 1 capsh --shell=/bin/sh --drop=cap_ipc_lock -- -c \
		"ulimit -l 0; exec kwork-record --backend perf -k none -e 'raw_syscalls:*' -o /dev/shm/perf.data"
	renice -n -20 -p "${recorder:?}"
	taskset -c 1 dd if=/dev/zero of=/dev/null bs=1 count=20000 2>/dev/null
	stop_recorder
	mv /dev/shm/perf.data .
	perf evlist -v >attributes
	expect_in attributes "wakeup_watermark }: $((256 * 1024 / 8))"
}

# The load makes 80,000 events. A recorder that sleeps until the ring is full loses most of them.
on_host() {
	run_ok events --csv perf.data
	expect_between "events" "$(csv_sum count)" 64000
}
