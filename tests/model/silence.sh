#!/bin/sh
# A perfect run: a task that has an isolated CPU to itself, and so leaves few events or none.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

recording='comm 7 spinner tgid=7
cover cpus=2-3 tasks=all
enable sched_switch sched_waking irq_handler_entry irq_handler_exit
state event sched:sched_switch
state event sched:sched_waking
state event irq:irq_handler_entry
state event irq:irq_handler_exit
state period 1000000000 3000000000
state holder 2 0
state holder 3 7'
holders='SELECT cpu, tid, start_ns, end_ns FROM timeline ORDER BY 1, 3'

echo "$recording" | make_both perfect --cpus 4
printf '%s\n' "$recording" '2000000000 cpu=3 tid=7 irq_handler_entry irq=9 name=eth0' \
	'2000001000 cpu=3 tid=7 irq_handler_exit irq=9 ret=1' | make_both once --cpus 4
run_ok import perfect.dat -o perfect.db
run_ok convert perfect.dat -o copy.data
run_ok convert perfect.data -o copy.dat

printf '%s\n' 'irq * runtime max < 1ns' 'task spinner delay max < 1ns' \
	'task spinner interruption max < 1ns' >budget
for file in perfect.dat perfect.data perfect.db copy.dat copy.data; do
	expect_rows $file "$holders" 2,0,1000000000,3000000000 3,7,1000000000,3000000000
	run_ok top --csv $file
	expect_in stdout 7,7,spinner,2000000000,100
	expect_not_in stderr 'have no event'
	run_ok check budget $file
	run_ok diff --csv $file once.dat
	expect_in stdout irq,eth0,runtime
done

# One irq does not shrink the recording to its own length.
for file in once.dat once.data; do
	expect_rows $file "$holders" 2,0,1000000000,3000000000 \
		3,7,1000000000,2000000000 3,7,2000000000,2000001000 3,7,2000001000,3000000000
done
run_ok convert once.dat --time 1.5,2.5 -C 3 -o cut.dat
expect_rows cut.dat "$holders" 3,7,1500000000,2000000000 3,7,2000000000,2000001000 3,7,2000001000,2500000000

# A CPU that has events is known by those alone, and so is one that lost some.
printf '%s\n' "$recording" '1500000000 cpu=3 sched_switch prev_pid=8 prev_comm=other next_pid=0' \
	'1600000000 cpu=3 sched_switch prev_pid=0 next_pid=8 next_comm=other' | make_trace busy.dat --cpus 4
expect_rows busy.dat "$holders" 2,0,1500000000,1600000000 3,0,1500000000,1600000000
printf '%s\n' "$recording" 'state gap 2 0 -1 -1 lost' | make_trace lossy.dat --cpus 4
expect_rows lossy.dat "$holders" 2,,1000000000,3000000000 3,7,1000000000,3000000000

# A recording without the class sched has its stated length too, with no event or with few.
recording_of_stalls='enable mm_vmscan_memcg_reclaim_begin mm_vmscan_memcg_reclaim_end
cover tasks=all
state event vmscan:mm_vmscan_memcg_reclaim_begin
state event vmscan:mm_vmscan_memcg_reclaim_end
state period 1000000000 3000000000'
echo "$recording_of_stalls" | make_both calm --cpus 2
printf '%s\n' "$recording_of_stalls" '2000000000 cpu=1 tid=7 mm_vmscan_memcg_reclaim_begin' \
	'2020000000 cpu=1 tid=7 mm_vmscan_memcg_reclaim_end' | make_both stalled --cpus 2
printf '%s\n' 'reclaim cgroup runtime load < 2%' 'reclaim * runtime rate < 1/s' >budget
for suffix in dat data; do
	run_ok check budget --csv calm.$suffix
	expect_in stdout 'load,0,<'
	expect_in stdout 'rate,0,<'
	run_ok check budget --csv stalled.$suffix
	expect_in stdout 'load,1,<'
	expect_in stdout 'rate,0.5,<'
done

# The recorder could not tell who held the CPUs.
echo "$recording" | grep -v holder | make_trace nobody.dat --cpus 4
run_ok top nobody.dat
expect_in stderr 'does not show who held'

# Without the statement, an empty trace shows nothing.
echo "$recording" | grep -v '^state' | make_trace unstated.dat --cpus 4
run 1 top unstated.dat
expect_in stderr 'no sched:sched_switch events'
