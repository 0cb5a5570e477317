# shellcheck shell=sh
# explain, diff and check find a SCHED_FIFO hog that is pinned beside a victim.
# targets: x86-*

in_guest() {
	# A script's name becomes its task's. It never forks, so it stays one task.
	cat >victim <<-'END'
		#!/bin/sh
		exec 3<>silence
		while :; do read -r -t 0.01 _ <&3; done
	END
	chmod +x victim
	mkfifo silence
	taskset -c 1 ./victim &
	victim=$!
	wait_for grep -qx victim /proc/$victim/comm
	record 0 -k sched,irq,softirq,vector,hrtimer -o quiet.dat -- sleep 1
	# The kernel lets the victim in once a second, so the hog needs several. It must also never sleep
	# on a page fault, as it would while trying one method after another.
	record 0 -k sched,irq,softirq,vector,hrtimer -o loud.dat -- \
		sh -c 'stress-ng -q --cpu 1 --cpu-method loop --taskset 1 --sched fifo --sched-prio 50 -t 5; sleep 0.3'
	kill $victim
}

on_host() {
	run_ok explain -n victim --top 1 loud.dat
	sed -n 2p stdout | grep -q 'went to stress-ng[-a-z]* (tid [0-9]*, RT 50)' ||
		fail "no hog first: $(cat stdout)"

	run_ok diff --csv quiet.dat loud.dat
	grep -m 1 ,appeared, stdout | grep -q '^task,stress-ng[-a-z]*,runtime,appeared,' ||
		fail "the hog is not the largest newcomer: $(head stdout)"
	run_ok diff --csv -k wakeup -n victim quiet.dat loud.dat
	expect_between "the victim's longest wait" "$(($(csv_sum b_max_ns) / 1000000))" 300

	printf 'task victim delay max < 300ms\nlost = 0\n' >budget
	run_ok check budget quiet.dat
	run 3 check budget loud.dat
	expect_in stdout 'FAIL   task victim delay max'
}
