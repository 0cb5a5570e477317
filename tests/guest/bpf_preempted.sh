# shellcheck shell=sh
# Workers are preempted inside the programs of -b. That neither hides other workers' items, nor adds
# other tasks' time to their own.
# targets: x86-new

undo() {
	umount /sys/kernel/btf 2>/dev/null || true
}

# Each read queues a tiny work item on every CPU, and waits for it.
queue_work='while :; do read -r _ </proc/sys/vm/stat_refresh; done'

# Items pile up while the hog runs, so its next wakeup finds the worker going from one to the next.
sum_under_preemption() {
	start_recorder -b -k workqueue,sched -o "$1"
	for _ in $(seq 30); do in_background taskset -c 0 sh -c "$queue_work"; done
	stress-ng -q --cpu 1 --cpu-method loop --cpu-load 90 --cpu-load-slice 15 --taskset 1 \
		--sched fifo --sched-prio 50 -t 4
	stop_loads
	stop_recorder
}

in_guest() {
	need_bpf
	sum_under_preemption with_btf.sums
	mount -t tmpfs none /sys/kernel/btf
	sum_under_preemption without_btf.sums
}

on_host() {
	fewest_missed=10000
	for file in with_btf.sums without_btf.sums; do
		run_ok top --csv $file
		workers=$(csv_sum runtime_ns kworker)
		run_ok report --csv -k workqueue $file
		items=$(csv_sum count)
		expect_between "$file: items" "$items" 500
		expect_between "$file: the items' self time" "$(csv_sum self_ns ,refresh_vm_stats,)" 1 "$workers"
		missed=$(($(csv_sum incomplete) * 10000 / items))
		echo "$file: $missed in 10000 of $items items are incomplete"
		[ $missed -ge $fewest_missed ] || fewest_missed=$missed
	done
	# Now and then a program and its spare are both preempted, so the better recording counts.
	expect_between "incomplete items in 10000" $fewest_missed 0 30
}
