# shellcheck shell=sh
# Software events, leader sampling, and events that can only be counted.
# targets: x86-* arm*

has_msr() {
	[ -e /sys/bus/event_source/devices/msr/events/tsc ]
}

in_guest() {
	leader='cpu-clock'
	[ "${target:?}" != arm64 ] || leader=cycles
	echo $leader >leader
	# shellcheck disable=SC2016  # for the inner shell
	busy='i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done; sleep 0.3'

	record 0 -k none -e "{$leader,context-switches}:S" -F 200 -o leader.data -- sh -c "$busy"
	perf script -i leader.data -F period,event >leader.text 2>stderr || fail "perf script: leader.data"
	perf report -i leader.data --stdio --sort comm,dso >leader.report 2>stderr || fail "perf report"
	expect_in leader.report busybox

	record 0 -k sched -e context-switches -e '{sched:sched_switch,cpu-clock}:S' -o switches.data -- sh -c "$busy"
	perf script -i switches.data -F period,event >switches.text 2>stderr || fail "perf script: switches.data"
	! grep sched_switch switches.text | grep -v '^ *1 ' || fail "a sample's counts span several slices"

	kwork-record --list >list
	expect_in list 'context-switches OR cs'
	grep -q '^  sched:sched_switch  *\[Tracepoint event\]$' list || fail "--list lacks sched_switch"
	if [ $leader = cycles ]; then
		expect_in list 'cpu-cycles OR cycles'
	elif ! grep -q 'cpu-cycles' list; then
		record 1 -k none -e cycles -- true
		expect_in stderr 'this machine cannot count cycles'
	fi

	has_msr || return 0
	expect_in list msr/tsc/
	record 0 -k softirq -e msr/tsc/ --interval 0.1 -d 0.55 -o counted.data
	expect_in stderr 'msr/tsc/ cannot be sampled, so it is read every 0.1 s'
	cp stderr counted.summary
	perf script -i counted.data -F period,event >counted.text 2>stderr || fail "perf script: counted.data"
}

# expect_perf_total NAME EVENT: the analyzer's total is the sum of the periods that perf prints.
expect_perf_total() {
	total=$(awk -v event="$2:" '$2 == event { sum += $1 } END { printf "%.0f", sum }' "$1.text")
	expect_between "perf's $2" "$total" 1
	run_ok counters --csv "$1.data"
	expect_between "$2" "$(csv_sum total "^$2,")" "$total" "$total"
}

on_host() {
	expect_perf_total leader "$(cat leader)"
	expect_perf_total leader context-switches
	expect_perf_total switches context-switches
	run_ok events --csv leader.data
	samples=$(grep -c "$(cat leader):" leader.text)
	expect_between "the leader's samples" "$(csv_sum count)" "$samples" "$samples"
	run_ok switches --csv switches.data
	expect_in stdout ,sleep
	case $target in x86-*)
		expect_perf_total counted msr/tsc/
		expect_in counted.summary "msr/tsc/ counted $total"
		expect_between readings "$(grep -c msr/tsc/ counted.text)" 4 12
		;;
	esac
}
