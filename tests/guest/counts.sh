# shellcheck shell=sh
# Stock trace-cmd and perf count the same events as the recorder and the analyzer do, and the
# files name functions and tasks on another machine.

# tally: "NAME,COUNT" lines, from the word after each line's time stamp.
tally() {
	awk '{ for (i = 1; i < NF; i++) if ($i ~ /^[0-9]+\.[0-9]+:$/) { sub(/:$/, "", $(i + 1)); n[$(i + 1)]++; break } }
		END { for (name in n) print name "," n[name] }'
}

in_guest() {
	for backend in ftrace perf; do
		start_recorder --backend $backend
		workload
		stop_recorder
		cp stderr $backend.summary
	done
	expect_no_instance
	[ "$(stat -c %a trace.dat perf.data | sort -u)" = 600 ] || fail "wrong modes: $(ls -l)"

	trace-cmd report trace.dat >ftrace.text 2>stderr || fail "trace-cmd report"
	perf script -F time,event >perf.text 2>stderr || fail "perf script"
	[ ! -s stderr ] || fail "perf script complains"
	tally <ftrace.text >ftrace.stock
	tally <perf.text >perf.stock
	grep -q 'workqueue_execute_start: .* function [a-z_]*$' ftrace.text ||
		fail "trace-cmd names no work function"
	# perf 6.1's kwork crashes on any compressed file with irqs, its own included.
	perf kwork -k softirq report >perf.kwork 2>stderr || fail "perf kwork report"
	expect_in perf.kwork '(s)NET_RX:3'
}

check_file() {
	run_ok events --csv "$2"
	[ ! -s stderr ] || fail "warnings about $2"
	sed '1d; s/^[^:,]*://' stdout | cut -d, -f1,2 | sort >ours
	sed 's/^[^:,]*://' "$1.stock" | sort | diff -u - ours || fail "$2: counts differ"
	for event in irq_handler_entry softirq_raise workqueue_execute_end sched_switch sched_waking \
		sched_process_exec task_newtask hrtimer_start hrtimer_expire_entry timer_expire_entry; do
		expect_in ours "$event,"
	done
	expect_in "$1.summary" " $(csv_sum count) events, 0 lost, "
	expect_in "$1.summary" "wrote $(wc -c <"$2") bytes to $2"

	run_ok report --csv "$2"
	grep -q '^workqueue,[a-z_]*,' stdout || fail "$2: no work function by name"
	expect_not_in stdout workqueue,0x
	run_ok switches --csv "$2"
	expect_in stdout ,ping
}

on_host() {
	check_file ftrace trace.dat
	check_file perf perf.data
}
