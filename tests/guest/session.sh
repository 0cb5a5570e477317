# shellcheck shell=sh
# How a recording starts and ends: exit statuses, .old, streams, compression and refusals.
# targets: x86-*

as_nobody() {
	status=0
	su -s /bin/sh nobody -c "/job/stage/bin/kwork-record $*" 2>stderr || status=$?
	[ $status = 1 ] || fail "as nobody, $*: status $status"
	[ "$(wc -l <stderr)" = 1 ] || fail "as nobody, $*: not one message"
}

in_guest() {
	softirqs='ping -q -c 1 127.0.0.1 >/dev/null'
	echo earlier >trace.dat
	record 7 -k softirq --compression none -- sh -c "$softirqs"'; ls /proc/$$/fd >descriptors; exit 7'
	[ "$(cat trace.dat.old)" = earlier ] || fail "no trace.dat.old"
	! grep -qx '[3-9]' descriptors || fail "the command inherits descriptors: $(cat descriptors)"
	trace-cmd report trace.dat | grep -q softirq_entry || fail "trace-cmd: uncompressed"
	record 143 -k softirq --compression zlib -o zlib.dat -- sh -c "$softirqs"'; kill $$'

	record 0 -k softirq -o - -- sh -c "$softirqs; echo chatter" >ftrace.stream
	expect_in stderr chatter
	expect_in stderr 'bytes to standard output'
	record 0 -k softirq -d 0.3 -o timed.dat -- sleep 1000
	! pidof sleep >/dev/null || fail "the command outlives -d"
	kwork-record -q --backend perf --compression none -k softirq -o - -- sh -c "$softirqs" 2>stderr | cat >perf.stream
	[ ! -s stderr ] || fail "-q is not quiet"
	kwork-record -k softirq -o - 2>stderr | head -c 100 >/dev/null
	expect_in stderr 'standard output: cannot write: Broken pipe'

	record 1 -k hcall
	expect_in stderr 'no tracepoints for the class hcall'
	record 1 -k softirq --clock sundial
	expect_in stderr "no clock 'sundial'"
	for backend in ftrace perf; do
		record 1 --backend $backend -k none -e sched:sched_switch --filter 'colour == 3'
		expect_in stderr "--filter 'colour == 3' does not suit sched:sched_switch"
		record 1 --backend $backend -k softirq -p 999999
		expect_in stderr 'there is no process 999999'
	done
	expect_no_instance

	echo 'nobody:x:65534:65534::/:/bin/sh' >>/etc/passwd
	chmod 777 .
	as_nobody -d 1
	expect_in stderr 'no permission to read /sys/kernel/tracing: run as root'
	as_nobody -k none -e cpu-clock -d 1
	expect_in stderr 'no permission to record perf events'

	status=0
	unshare -m sh -c "umount ${tracefs:?}; kwork-record -d 1" 2>stderr || status=$?
	[ $status = 1 ] || fail "without tracefs: status $status"
	expect_in stderr 'tracefs is not mounted: as root, run mount -t tracefs'

	echo 2 >/proc/sys/kernel/kptr_restrict
	kwork-record -k workqueue -o hidden.dat -- sync 2>stderr || fail "with kptr_restrict"
	echo 0 >/proc/sys/kernel/kptr_restrict
	expect_in stderr 'kernel symbols are hidden (kptr_restrict is 2)'
}

on_host() {
	mkfifo pipe
	for file in zlib.dat ftrace.stream perf.stream; do
		# It comes through a pipe, as from ssh.
		cat $file >pipe &
		run_ok events --csv - <pipe
		[ ! -s stderr ] || fail "warnings about $file"
		grep -q '^irq:softirq_entry,' stdout || fail "$file has no softirqs"
	done
}
