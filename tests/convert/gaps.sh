#!/bin/sh
# A gap survives every conversion and cut, so that nothing pairs across it.
# shellcheck source=tests/convert/common.sh
. "${top_srcdir:?}/tests/convert/common.sh"

gaps='SELECT start_ns, end_ns, cpu, lost FROM gaps ORDER BY 1'
runs='SELECT start_ns, end_ns FROM kwork WHERE runtime_ns NOT NULL ORDER BY 1'

make_both lost <<'END'
1000 cpu=0 softirq_entry vec=3
2000 cpu=0 softirq_exit vec=3
3000 cpu=0 softirq_entry vec=3
3500 cpu=0 irq_handler_entry irq=1 name=a
4000 cpu=1 softirq_entry vec=1
4500 cpu=1 softirq_exit vec=1
6000 cpu=0 lost count=42
6000 cpu=0 irq_handler_exit irq=1
6500 cpu=0 softirq_exit vec=3
7000 cpu=0 softirq_entry vec=3
8000 cpu=0 softirq_exit vec=3
END
for from in lost.dat lost.data; do
	for to in out.dat out.data; do
		run_ok convert $from -o $to
		expect_in stderr 'wrote 10 events and 1 gap'
		echo 3500,6000,0,42 | expect_rows $to "$gaps"
		expect_same $from $to sql --csv "$runs"

		# It stays the same without the events at its edges.
		run_ok convert $from -e 'softirq_*' -o $to
		echo 3500,6000,0,42 | expect_rows $to "$gaps"
		expect_same $from $to sql --csv "$runs"

		# The count is not known for a part of it.
		run_ok convert $from --time 0.000004, -o $to
		echo 4000,6000,0, | expect_rows $to "$gaps"
		run_ok convert $from --time ,0.000005 -o $to
		echo 3500,4500,0, | expect_rows $to "$gaps"

		for options in '-C 1' '--time 0.0000065,' '--time ,0.000003'; do
			# shellcheck disable=SC2086  # a list of words
			run_ok convert $from $options -o $to
			expect_rows $to "$gaps" </dev/null
		done
	done
done

# One instance loses events while another goes on.
make_trace instances.dat <<'END'
1000 cpu=0 instance=b irq_handler_entry irq=1 name=a
2000 cpu=0 softirq_entry vec=3
3000 cpu=0 softirq_exit vec=3
4000 cpu=0 instance=b lost count=5
4000 cpu=0 instance=b irq_handler_exit irq=1
5000 cpu=0 softirq_entry vec=3
6000 cpu=0 softirq_exit vec=3
END
run_ok convert instances.dat -o out.dat
echo 1000,4000,0,5 | expect_rows out.dat "$gaps"
run_ok convert instances.dat -o out.data
run_ok convert out.data -o back.dat
for file in instances.dat out.dat out.data back.dat; do
	echo 5000,6000 | expect_rows $file "$runs"
done

# Throttling belongs to a counter's samples, and goes where they go.
make_trace throttled.data <<'END'
1000 cpu=0 tid=7 cycles
2000 cpu=0 throttle
3000 cpu=0 unthrottle
3000 cpu=0 tid=7 cycles
END
run_ok convert throttled.data -o out.data
echo 2000,3000,throttled | expect_rows out.data 'SELECT start_ns, end_ns, cause FROM gaps'

# What a cut-short file lacks is still missing in its whole copy.
head -c 100000 "$samples/x86-kwork.perf.data" >short.data
run_ok convert short.data --formats-from "$samples/x86-kwork.perf.data" -o out.dat
expect_in stderr damaged
run_ok report out.dat
expect_in stderr 'an unknown number of events were lost in 4 gaps'

# A gap starts after all events of its nanosecond, also those of a later CPU or later in the file.
make_both tie <<'END'
1000 cpu=1 tid=5 sched_waking pid=7 comm=c target_cpu=1
2000 cpu=0 softirq_entry vec=3
5000 cpu=0 lost count=1
5000 cpu=0 softirq_exit vec=3
2000 cpu=1 sched_switch prev_pid=5 prev_comm=a next_pid=7 next_comm=c
END
for file in tie.dat tie.data; do
	run_ok convert $file -o out.dat
	run_ok convert $file -o out.data
	for copy in $file out.dat out.data; do
		run_ok sched-latency --csv "$copy"
		expect_in stdout ,1000,
	done
done

# Seeded machines whose events often tie. In perf.data, renames bound some of the gaps.
simulate() {
	awk -v seed="$1" -v renames="$2" 'function pick(n) { return int(rand() * n) }
	BEGIN {
		srand(seed)
		for (now = 1000; now < 100000; now += 100) for (cpu = 2; cpu >= 0; cpu--) {
			at = now " cpu=" cpu
			if (!pick(40))
				print at, "lost count=" 1 + pick(9)
			if (renames && !pick(5))
				print at, "tid=99 comm other"
			else if (pick(2))
				continue
			else if (!woken[cpu]) {
				woken[cpu] = 10 * cpu + 10 + (running[cpu] % 10 + 1) % 4
				print at, "sched_waking comm=t pid=" woken[cpu], "target_cpu=" cpu
			} else {
				print at, "sched_switch prev_comm=t prev_state=1 prev_pid=" running[cpu] + 0,
					"next_comm=t next_pid=" woken[cpu]
				running[cpu] = woken[cpu]
				woken[cpu] = 0
			}
		}
	}'
}
for seed in 1 2 3; do
	simulate $seed 1 | make_trace lossy.data
	simulate $seed 0 | make_trace lossy.dat
	for from in lossy.data lossy.dat; do
		run_ok convert $from -o out.dat
		run_ok convert out.dat -o back.data
		run_ok convert $from -o out.data
		for copy in out.dat back.data out.data; do
			expect_same $from "$copy" sql --csv 'SELECT * FROM gaps ORDER BY start_ns, cpu'
			expect_same $from "$copy" sched-latency --csv
		done
	done
done

# Two of four CPUs were offline, so the recording left none out. Only -C does.
make_trace offline.data <<'END'
cover cpus=0,1 tasks=all
record 80 u64=7 u32=4,2
1000 cpu=0 irq_handler_entry irq=24 name=eth0
2000 cpu=1 irq_handler_entry irq=24 name=eth0
END
for copy in out.data out.dat; do
	run_ok convert offline.data -o $copy
	run_ok info $copy
	if grep 'recorded CPUs' stdout; then fail "$copy counts offline CPUs as left out"; fi
	run_ok convert offline.data -C 1 -o $copy
	run_ok info $copy
	expect_in stderr 'only CPU'
done
