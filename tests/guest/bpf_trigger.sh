# shellcheck shell=sh
# A planted spike ends a --ring, and the command that the recorder prints finds it in the file.
# Not on PREEMPT_RT, where the hog would starve the timer that ends it.
# targets: x86-6.1 x86-6.12 x86-new

has_fired() {
	grep -q 'to see' stderr
}

# A hog that comes while the victim is running preempts it, which is no wakeup. So try again.
hog_until_fired() {
	has_fired && return
	stress-ng -q --cpu 1 --cpu-method loop --taskset 1 --sched fifo --sched-prio 50 -t 1
	has_fired
}

has_fired_twice() {
	[ "$(grep -c 'to see why' stderr)" = 2 ] && return
	stress-ng -q --cpu 1 --cpu-method loop --taskset 1 --sched fifo --sched-prio 50 -t 1
	return 1
}

# A task that never sleeps has no wakeups, so only the class task can fire.
preempt_twice() {
	in_background taskset -c 1 yes
	start_recorder -k sched --ring 4M -o twice.dat --times 2 --status-if-fired 3 \
		--trigger 'wakeup:yes.delay>500ms' --trigger 'task:yes.delay>500ms'
	wait_for has_fired_twice
	status=0
	wait "${recorder:?}" || status=$?
	[ "$status" = 3 ] || fail "status $status after two firings"
	cp stderr twice.err
	stop_loads
}

in_guest() {
	need_bpf
	taskset -c 1 ping -q -i 0.05 127.0.0.1 >/dev/null &
	victim=$!
	echo $victim >victim
	start_recorder -k sched,softirq --ring 4M -o spike.dat \
		--trigger 'softirq:HI.runtime>1us' --trigger 'wakeup:ping.delay>600ms'
	[ ! -e spike.dat ] || fail "fired with no spike"
	wait_for hog_until_fired
	wait "${recorder:?}" || fail "kwork-record: status $?"
	cp stderr spike.err
	! grep -q 'no task has' stderr || fail "a warning of a task that exists"

	preempt_twice
	# This one has the default classes, of which some cannot fire.
	record 0 --ring 1M -o quiet.dat --trigger 'task:pong.runtime>1ms' --status-if-fired 3 -d 0.1
	expect_in stderr "warning: no task has the name 'pong' now"
	expect_in stderr 'no trigger fired'
	record 9 -k sched --ring 1M -o stay.dat --trigger 'task:ping.runtime>1us' --status-if-fired 9 -d 100
	cp stderr stay.err

	record 0 -k softirq --ring 1M -o run.dat --trigger 'softirq:NET_RX.runtime>1us' -d 100
	cp stderr run.err
	kill $victim
	record 1 -k softirq --ring 1M --trigger 'softirq:NET.delay>1ms'
	expect_in stderr "no softirq named 'NET'"
	expect_no_instance
}

# follow_advice FILE PURPOSE
follow_advice() {
	# shellcheck disable=SC2046  # the words of a command
	run_ok $(sed -n "s/.*$2: kwork-analyze //p" "$1") --csv
}

on_host() {
	expect_in spike.err "'wakeup:ping.delay>600ms' fired: task ping ($(cat victim)) waited"
	follow_advice spike.err 'to see why'
	sed -n 2p stdout | grep -q "^1,$(cat victim),.*,task,stress-ng" || fail "not the hog: $(cat stdout)"
	expect_between "the wait" "$(csv_sum cause_ns)" 590000000

	expect_in twice.err 'fired 2 of 2 times'
	expect_between firings "$(grep -c "'task:yes.delay>500ms' fired: task yes ([0-9]*) was preempted for" twice.err)" 2 2
	for nth in 1 2; do
		grep 'to see why' twice.err | sed -n ${nth}p >advice
		follow_advice advice 'to see why'
		sed -n 2p stdout | grep -q ,task,stress-ng || fail "firing $nth is not the hog's: $(cat stdout)"
		cp stdout wait$nth
	done
	! cmp -s wait1 wait2 || fail "one wait fired twice"

	expect_in stay.err "fired: task ping ($(cat victim)) ran for"
	follow_advice stay.err 'to see it'
	expect_in stdout ,ping,

	expect_in run.err 'fired: softirq NET_RX (3) ran for'
	follow_advice run.err 'to see it'
	expect_in stdout ,softirq,NET_RX,3,
}
