# shellcheck shell=sh
# Software events and leader sampling.
# targets: x86-* arm*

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
}
