# shellcheck shell=sh
# explain, diff and check find a SCHED_FIFO hog that is pinned beside a victim.
# targets: x86-*

in_guest() {
	# A script's name becomes its task's. Neither forks, so that each stays one task.
	cat >victim <<-'END'
		#!/bin/sh
		exec 3<>silence
		while :; do read -r -t 0.01 _ <&3; done
	END
	cat >hog <<-'END'
		#!/bin/sh
		read -r start _ </proc/uptime
		until read -r now _ </proc/uptime && [ $((${now%.*}${now#*.} - ${start%.*}${start#*.})) -ge 80 ]; do :; done
	END
	chmod +x victim hog
	mkfifo silence
	# Both are real-time, which no other task or deadline server may hold up.
	taskset -c 1 chrt -f 10 ./victim &
	victim=$!
	wait_for grep -qx victim /proc/$victim/comm
	record 0 -k sched,irq,softirq,vector,hrtimer -o quiet.dat -- sleep 1
	record 0 -k sched,irq,softirq,vector,hrtimer -o loud.dat -- \
		sh -c 'taskset -c 1 chrt -f 50 ./hog; sleep 0.3'
	kill $victim
}

on_host() {
	run_ok explain -n victim --top 1 loud.dat
	sed -n 2p stdout | grep -q 'went to hog (tid [0-9]*, RT 50)' || fail "no hog first: $(cat stdout)"

	run_ok diff --csv quiet.dat loud.dat
	sed -n 2,4p stdout | grep -q '^task,hog,runtime,appeared,' || fail "no hog on top: $(head stdout)"
	run_ok diff --csv -k wakeup -n victim quiet.dat loud.dat
	expect_between "the victim's longest wait" "$(($(csv_sum b_max_ns) / 1000000))" 600

	printf 'task victim delay max < 500ms\nlost = 0\n' >budget
	run_ok check budget quiet.dat
	run 3 check budget loud.dat
	expect_in stdout 'FAIL   task victim delay max'
}
