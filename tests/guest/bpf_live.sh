# shellcheck shell=sh
# -b reports on the running system, falls back to ftrace, and leaves nothing behind.
# needs: analyzer
# targets: x86-*

programs() {
	grep -c bpf_prog_alloc /proc/vmallocinfo || true
}

programs_are_gone() {
	[ "$(programs)" -le "$programs_before" ]
}

# pings NAME COMMAND...: run it during ten pings.
pings() {
	name=$1
	shift
	start_command "$@" >"$name.out"
	ping -q -c 10 -i 0.1 127.0.0.1 >/dev/null
	stop_recorder
	cp stderr "$name.err"
}

in_guest() {
	need_bpf
	programs_before=$(programs)
	pings bpf kwork-analyze report -b -k softirq --interval 0.4 --csv
	pings hist kwork-analyze hist -b -k softirq -n NET_RX --csv
	wait_for programs_are_gone
	# In a user namespace, root may still use tracefs but not BPF.
	pings refused unshare -r kwork-analyze latency -b -k softirq --interval 0.4 --csv
	expect_no_instance

	start_command kwork-analyze top -b --interval 0.3 >killed.out
	[ "$(programs)" -gt "$programs_before" ] || fail "no programs to be seen"
	wait_for grep -q swapper killed.out
	kill -9 "${recorder:?}"
	wait_for programs_are_gone

	# Room for 24 rows, and a task needs one.
	start_recorder -b -k sched -m 4K --interval 2 -o killed.sums
	wait_for overflows
	kill -9 "$recorder"
	wait_for programs_are_gone
}

overflows() {
	for _ in $(seq 50); do : & done
	kwork-analyze top killed.sums 2>&1 | grep -q 'found a BPF map full'
}

on_host() {
	for name in bpf refused; do
		cp $name.out stdout
		# A reply may be taken in by its request's run.
		expect_between "$name: NET_RX" "$(csv_sum count ^softirq,NET_RX,)" 10 20
		[ "$(grep -c ^class, stdout)" = 1 ] || fail "$name: not one header"
		expect_between "$name: intervals with pings" "$(awk -F, '/NET_RX/ { print $NF }' stdout | sort -u | wc -l)" 2
		expect_not_in $name.err warning
	done
	cp hist.out stdout
	expect_between 'hist: NET_RX' "$(csv_sum bucket_count)" 10 20
	expect_in bpf.err 'summing with BPF'
	expect_in refused.err 'no BPF: the kernel refuses BPF programs: Operation not permitted; using ftrace events instead'
	grep -q '^\[[0-9][0-9]:[0-9][0-9]:[0-9][0-9]\]$' killed.out || fail "no time stamp"
	run_ok top killed.sums
	expect_in stderr 'the recording did not finish'
}
