# shellcheck shell=sh
# -b keeps a work item that a bottom-half work item interrupts, with or without the class softirq.
# targets: x86-new
# packages: iproute2
# modules: sch_tbf

writeback_cpus=/sys/bus/workqueue/devices/writeback/cpumask

undo() {
	/usr/sbin/tc qdisc del dev lo root || true
	ip link set lo mtu 65536
	echo 3 >$writeback_cpus
}

# A queue that holds packets back sends them from a timer. TCP then refills it from a bottom-half
# item, which so interrupts whatever has CPU 1.
start_throttled_stream() {
	ip link set lo mtu 1500
	/usr/sbin/tc qdisc add dev lo root tbf rate 8mbit burst 2k limit 200k
	mkfifo silence
	in_background taskset -c 1 sh -c 'exec nc -l -p 5000 <>silence'
	wait_for grep -q ':1388 ' /proc/net/tcp /proc/net/tcp6
	in_background taskset -c 1 sh -c 'exec nc 127.0.0.1 5000 </dev/zero'
}

in_guest() {
	need_bpf
	echo 2 >$writeback_cpus
	start_recorder -b -k workqueue -o alone.sums
	start_recorder -b -k workqueue,softirq -o with_softirqs.sums
	start_recorder -k workqueue,softirq -o trace.dat
	start_throttled_stream
	for _ in $(seq 50); do
		dd if=/dev/zero of=/job/scratch bs=1M count=4 2>/dev/null
		sync
	done
	stop_loads
	stop_recorder
	stop_recorders
}

on_host() {
	interrupted=$(sql_value "SELECT count(*) FROM kwork a WHERE name = 'wb_workfn' AND EXISTS (
		SELECT 1 FROM kwork b WHERE b.name = 'tcp_tsq_workfn' AND b.tid = a.tid
			AND b.start_ns BETWEEN a.start_ns AND a.end_ns)" trace.dat)
	expect_between "items that were interrupted" "$interrupted" 3
	run_ok report --csv trace.dat
	outer=$(csv_sum count ,wb_workfn,) inner=$(csv_sum count ,tcp_tsq_workfn,)
	echo "the trace has $outer outer items, $interrupted of them interrupted"
	# The sums began earlier and ended later, so they may have more.
	for file in alone.sums with_softirqs.sums; do
		run_ok report --csv $file
		expect_between "$file: outer items" "$(csv_sum count ,wb_workfn,)" $((outer - 1))
		expect_between "$file: inner items" "$(csv_sum count ,tcp_tsq_workfn,)" $((inner * 9 / 10))
	done
}
