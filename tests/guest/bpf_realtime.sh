# shellcheck shell=sh
# On a new PREEMPT_RT kernel, NET_RX can be open in several tasks of one CPU. -b pairs each task's own.
# targets: x86-new-rt

in_guest() {
	need_bpf
	start_recorder -b -k softirq,sched -o kwork.sums
	start_recorder -k softirq -o trace.dat
	stress-ng -q --udp 4 --taskset 1 -t 8
	stop_recorder
	stop_recorders
}

# The trace's runs of NET_RX, paired here by task, so that the check does not rest on the analyzer's pairing.
runs="WITH edges AS (
		SELECT ts, common_tid AS tid, common_cpu AS cpu, 1 AS is_entry FROM ev_softirq_entry WHERE vec = 3
		UNION ALL SELECT ts, common_tid, common_cpu, 0 FROM ev_softirq_exit WHERE vec = 3),
	runs AS (SELECT is_entry, lead(ts) OVER (PARTITION BY tid, cpu ORDER BY ts) - ts AS ns,
		lag(is_entry) OVER (PARTITION BY cpu ORDER BY ts) AS follows_entry FROM edges)"

on_host() {
	shared=$(sql_value "$runs SELECT sum(follows_entry) FROM runs WHERE is_entry" trace.dat)
	count=$(sql_value "$runs SELECT count(ns) FROM runs WHERE is_entry" trace.dat)
	total=$(sql_value "$runs SELECT sum(ns) FROM runs WHERE is_entry" trace.dat)
	expect_between "runs that began while another was open" "$shared" 1
	run_ok report --csv -n NET_RX kwork.sums
	echo "the trace has $count runs, $shared of them beside another; the sums have $(csv_sum count)"
	expect_between runs "$(csv_sum count)" $((count * 995 / 1000)) $((count + 1))
	expect_between "their time" "$(csv_sum total_ns)" $((total * 7 / 10)) $((total * 13 / 10))
}
