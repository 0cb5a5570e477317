#!/bin/sh
# Which waits explain chooses, and what it makes of gaps.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

{
	switch 1000000 0 idle 0 a:1
	switch 1000000 1 idle 0 c:3
	wake 1100500 0 b:2 0
	switch 1200000 0 a:1 0 b:2
	echo '1300000 cpu=1 softirq_raise vec=3'
	switch 1500000 0 b:2 1 a:1
	echo '1500000 cpu=1 softirq_entry vec=3'
	echo '1510000 cpu=1 softirq_exit vec=3'
	wake 1600000 1 b:2 1
	switch 1600000 1 c:3 1 b:2
	wake 1700000 1 c:3 1
	irq 2000000 2100000 1 24 eth0
} | make_all waits
run_all waits explain --csv
expect_columns rank,class,name,start_ns,latency_ns,cause,cause_ns <<'END'
1,task,a,1200000,300000,b,300000
2,softirq,NET_RX,1300000,200000,c,200000
3,task,b,1100500,99500,a,99500
4,task,b,1600000,0,,0
END
expect_in stderr 'cuts them short: 1 wait;'
expect_not_in stderr 'had waited longer'

# chooses NAMES OPTION...
chooses() {
	names=$1
	shift
	run_all waits explain --csv "$@"
	# shellcheck disable=SC2086  # one line for each
	printf '%s\n' $names | sed '/^$/d' | expect_columns name
}
chooses 'a NET_RX' --top 2
chooses 'b b' -t 2
chooses 'b b' -k wakeup
chooses NET_RX -k softirq
chooses NET_RX -n NET_RX
chooses 'NET_RX b' -C 1
chooses 'NET_RX b' --time 0.00125,
chooses 'b a NET_RX b' -s time
chooses a --at 0.0014
chooses 'a NET_RX' --at 0.0014 --top 9
# A time from another report names the wait that starts then, though it is cut to microseconds.
chooses b --at 0.001100
chooses NET_RX --at 0.001300
chooses '' --at 0.00155
expect_in stderr 'nothing that matches was waiting at 0.001550'
chooses '' -t 99
expect_in stderr 'no task in the trace matches -t'

run_all waits explain --at 0.0018 --csv
expect_columns name,ending,latency_ns,cause,cause_ns <<'END'
c,trace_end,400000,b,300000
c,trace_end,400000,eth0,100000
END

echo '2100000 cpu=0 softirq_raise vec=3' | cat waits.script - | make_trace starved.dat
run_ok explain starved.dat
expect_in stderr 'c (tid 3) had waited longer, at least 400.000 us, when the recording ended; see -t 3 --at 0.001700'

run 1 explain --at 5 waits.dat
expect_in stderr '--at 5.000000 lies outside the trace'
run 1 explain -k irq waits.dat
expect_in stderr 'class irq is asked for, so it has no wait'
run_ok explain --help
expect_in stdout 'Classes: softirq workqueue task wakeup hrtimer'
run 1 explain -k workqueue waits.dat
expect_in stderr 'kwork-record -k workqueue'
run 2 explain -k tsak waits.dat
expect_in stderr "did you mean 'task'"
irq 1000 2000 0 24 eth0 | make_trace irqs.dat
run 1 explain irqs.dat
expect_in stderr 'kwork-record -k softirq,workqueue,sched'
run_ok info --csv irqs.dat
grep -q '^cannot_answer,.*explain' stdout || fail 'info claims explain'
run_ok info --csv waits.db
grep -q '^answers,.*explain, critical-path, hist, diff, check' stdout || fail 'info denies a command'

# A wait that meets a gap has no known end, and the gap's time is nobody's.
{
	switch 1000000 0 idle 0 hog:9
	wake 1100000 0 victim:7 0
	irq 1200000 1300000 0 24 eth0
	echo '1900000 cpu=0 lost count=40'
	irq 1900000 1950000 0 24 eth0
	switch 3000000 0 hog:9 1 victim:7
} | make_all gap
run_all gap explain
expect_stdout </dev/null
expect_in stderr 'cuts them short: 1 wait;'
run_all gap explain --at 0.0015 --csv
expect_columns ending,latency_ns,cause_class,cause_ns <<'END'
gap,800000,unknown,600000
gap,800000,irq,100000
gap,800000,task,100000
END
run_all gap explain --at 0.0015
expect_in stdout 'waited at least 200.000 us'
expect_in stdout 'unknown (events were lost)'
run_all gap explain --at 0.0025
expect_stdout </dev/null

# The switch to victim is itself lost.
{
	switch 1000000 0 idle 0 hog:9
	wake 1100000 0 victim:7 0
	irq 1200000 1300000 0 24 eth0
	echo '1900000 cpu=0 lost count=40'
	switch 1900000 0 victim:7 1 idle
} | make_all unseen
run_all unseen explain
expect_in stderr 'cuts them short: 1 wait;'
run_all unseen explain --at 0.0012
expect_in stdout 'victim (tid 7, nice 0) waited at least 200.000 us'

# loop sets a timer that was due 3 ms before it sleeps. It waits for 30 us, which is less than other does.
{
	switch 1000000 0 idle 0 loop:7
	echo '4990000 cpu=0 hrtimer_start hrtimer=1 function=0x1000 expires=2000000'
	switch 5000000 0 loop:7 1 hog:9
	echo '5010000 cpu=0 hrtimer_expire_entry hrtimer=1 function=0x1000 now=5010000'
	wake 5015000 0 loop:7 0
	echo '5020000 cpu=0 hrtimer_expire_exit hrtimer=1'
	switch 5030000 0 hog:9 1 loop:7
	wake 5100000 0 other:8 0
	switch 5200000 0 loop:7 1 other:8
} | make_all overrun
run_all overrun explain --top 1 --csv
echo other,100000 | expect_columns name,latency_ns
for options in '-t 7' '--at 0.002' '--at 0.005005'; do
	# shellcheck disable=SC2086 # These are two words.
	run_all overrun explain $options --csv
	expect_columns start_ns,latency_ns,timer_late_ns,cause_class,cause_ns <<'END'
5000000,30000,10000,task,20000
5000000,30000,10000,hrtimer,10000
END
done
run_all overrun explain --at 0.003
expect_stdout </dev/null

# The task may have run on the CPU that was not recorded, so not even a least length is known.
{
	echo 'cover cpus=1'
	switch 1000000 1 idle 0 hog:9
	wake 1100000 1 victim:7 1
	irq 5000000 5100000 1 24 eth0
} | make_all partial
run_all partial explain --at 0.002
expect_stdout </dev/null
expect_in stderr 'what waited at 0.002000 is unknown'

# Switches are missing on CPU 1 from 1 to 2 ms. That may hide a run of early, but not one of late.
{
	switch 1000000 0 idle 0 hog:9
	switch 1000000 1 idle 0 a:1
	wake 1100000 0 early:7 0
	switch 2000000 1 b:2 1 a:1
	wake 3000000 0 late:8 0
	irq 5000000 5100000 0 24 eth0
	irq 5000000 5100000 1 24 eth0
} | make_all unchained
run_all unchained explain --at 0.004 --top 9 --csv
printf '%s\n' late,trace_end,hog late,trace_end,eth0 | expect_columns name,ending,cause

# The wakeup begins in another CPU's gap, so the wait has no length. But it ended long before the next gap.
{
	switch 1000000 0 idle 0 hog:9
	switch 1000000 1 idle 0 a:1
	wake 1100000 0 victim:7 0
	echo '1200000 cpu=1 lost count=1'
	switch 1200000 1 a:1 1 idle
	echo '1300000 cpu=0 sched_wakeup comm=victim pid=7 prio=120 target_cpu=0'
	switch 1400000 0 hog:9 1 victim:7
	switch 1500000 0 victim:7 1 idle
	irq 4000000 4100000 1 24 eth0
	echo '5000000 cpu=1 lost count=1'
	irq 5000000 5100000 1 24 eth0
} | make_all doubted
run_all doubted explain -t 7 --at 0.003
expect_stdout </dev/null

# A suspend cuts a wait as a loss does, but no event was lost.
cat >suspend.txt <<'END'
hog-9 [000] 1.000000: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=hog next_pid=9 next_prio=120
hog-9 [000] 1.001000: sched_waking: comm=victim pid=7 prio=120 target_cpu=000
hog-9 [000] 1.002000: suspend_resume: machine_suspend[3] begin
hog-9 [000] 9.000000: suspend_resume: machine_suspend[3] end
hog-9 [000] 9.001000: sched_switch: prev_comm=hog prev_pid=9 prev_prio=120 prev_state=S ==> next_comm=victim next_pid=7 next_prio=120
END
run_ok explain --at 1.0015 suspend.txt
expect_in stdout 'waited at least 1.000 ms'
expect_in stdout 'unknown (the machine was suspended)'
expect_not_in stdout lost

# The waker first chooses CPU 1. Once the wakeup is done, its pulling the task back is a real move.
{
	switch 1000 0 idle 0 waker:5
	switch 1000 1 idle 0 hog:9
	switch 1000 2 idle 0 other:8
	wake 2000 0 victim:7 2
	echo '2100 cpu=0 sched_migrate_task comm=victim pid=7 orig_cpu=2 dest_cpu=1'
	echo '2200 cpu=0 sched_wakeup comm=victim pid=7 prio=120 target_cpu=1'
	echo '5000 cpu=0 sched_migrate_task comm=victim pid=7 orig_cpu=1 dest_cpu=0'
	switch 5500 0 waker:5 1 victim:7
	switch 6000 0 victim:7 1 waker:5
	wake 7000 0 victim:7 1
	echo '7200 cpu=0 sched_wakeup comm=victim pid=7 prio=120 target_cpu=1'
	echo '8000 cpu=0 sched_migrate_task comm=victim pid=7 orig_cpu=1 dest_cpu=0'
	switch 8100 0 waker:5 1 victim:7
} | make_all pulled
run_all pulled explain -t 7 --csv
printf '%s\n' 1,hog,3000 1,waker,500 2,hog,1000 2,waker,100 | expect_columns rank,cause,cause_ns

# With no record of the move, the story still says where the task left and where it came back.
{
	switch 1000 0 idle 0 victim:7
	switch 1000 1 idle 0 other:8
	switch 2000 0 victim:7 0 hog:9
	switch 3000 1 other:8 1 victim:7
} | make_all unseen
run_all unseen explain --chain --csv
printf '%s\n' preempt,0 run,1 | expect_columns step,cpu
expect_in stderr 'no sched:sched_migrate_task events'

# A child whose switch-in is stamped before its fork is still one task.
{
	switch 1000 1 idle 0 parent:5
	switch 2000 0 idle 0 child:7
	echo '2000 cpu=1 sched_process_fork parent_pid=5 child_comm=child child_pid=7'
	switch 3000 0 child:7 0 hog:9
	switch 4000 0 hog:9 1 child:7
} | make_all early
run_all early explain -t 7 --csv
echo 1000,hog | expect_columns latency_ns,cause

# Without context switches, a softirq's wait is unknown where no irq holds the CPU.
{
	echo '1000 cpu=0 softirq_raise vec=3'
	irq 2000 3000 0 24 eth0
	echo '5000 cpu=0 softirq_entry vec=3'
} | make_all blind
run_all blind explain --csv
expect_columns cause,cause_ns <<'END'
unknown,3000
eth0,1000
END

# From the timers' expiry to the switches, a real run of cyclictest has 3820 and 4024 us.
for thread in 751:3820:local_timer 752:4024:idle; do
	run_ok explain -t "${thread%%:*}" --top 1 --csv "$samples/x86-rt-cyclictest.trace.dat"
	found=$(awk -F, 'NR == 2 { printf "%d:%.0f:%s", $2, $4 / 1000, $6 }' stdout)
	[ "$found" = "$thread" ] || fail "$found, not $thread"
done
