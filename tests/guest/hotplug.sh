# shellcheck shell=sh
# CPU 1 starts offline, comes online, leaves for an instant, and is offline at the end. Every back
# end records it whenever it is there, and none takes its absence for idle time.
# targets: x86-*

set_online() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}

undo() {
	set_online 1
}

# The perf back end looks at the CPUs before each save. On a stalled host a second may pass with none.
let_recorders_notice() {
	sleep 1
	for _ in 1 2; do wait_for has_grown perf.data "$(wc -c <perf.data)"; done
}

# mark_cpu_1 NAME: run a task of that name there, as a child of the chosen process.
mark_cpu_1() {
	let_recorders_notice
	echo "$1" >orders
	read -r _ <replies
}

marker() {
	while read -r name <orders; do
		taskset -c 1 sh -c "printf $name >/proc/self/comm; ping -q -c 3 -i 0.01 127.0.0.1"
		echo >replies
	done
}

in_guest() {
	need_bpf
	mkfifo orders replies
	set_online 0
	in_background marker
	start_recorder -k sched -e '{sched:sched_switch,context-switches}:S' -e msr/tsc/ -o perf.data
	start_recorder -k sched --backend perf --ring 4M -o ring.data
	start_recorder -k sched --backend perf -p "${load:?}" -o chosen.data
	start_recorder -k sched -o trace.dat
	start_recorder -k sched -b --interval 0.2 -o kwork.sums
	set_online 1
	mark_cpu_1 first-stay
	set_online 0 && set_online 1
	mark_cpu_1 second-stay
	set_online 0
	sleep 2
	stop_recorders
	perf script -i perf.data >perf.text 2>stderr || fail "perf script"
	grep -q '\[001\].*newcomm=second-stay' perf.text || fail "perf shows nothing after the return"

	# The CPU's return does not silence a trigger.
	set_online 1
	start_recorder -k softirq -C 1 --ring 1M --trigger 'softirq:NET_RX.runtime>1us' -o fired.dat
	set_online 0 && set_online 1
	taskset -c 1 ping -q -c 1 127.0.0.1 >/dev/null
	wait_for grep -q 'fired: .* on CPU 1' stderr
	wait "${recorder:?}"
}

on_host() {
	for file in perf.data ring.data chosen.data trace.dat; do
		run_ok sql --csv "SELECT common_cpu AS cpu, newcomm FROM ev_task_rename WHERE newcomm LIKE '%-stay'" $file
		printf 'cpu,newcomm\n1,first-stay\n1,second-stay\n' | expect_stdout
	done
	for file in perf.data ring.data; do
		run_ok sql --csv "SELECT cpu, cause FROM gaps" $file
		printf 'cpu,cause\n1,offline\n1,offline\n1,offline\n' | expect_stdout
	done
	for file in perf.data trace.dat kwork.sums; do
		run_ok top --per-cpu --csv $file
		whole=$(csv_sum covered_ns ^0,)
		expect_between "$file: CPU 1's known time" "$(csv_sum covered_ns ^1,)" 500000000 $((whole - 1900000000))
	done
}
