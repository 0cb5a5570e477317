#!/bin/sh
# The text of explain, and the chain that it tells.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# An irq raises a softirq, which queues work, which wakes a task, which a hog keeps waiting.
{
	echo 'symbol 0xffff1000 rx_work'
	echo 'symbol 0xffff2000 end'
	switch 1000000 0 idle 0 shell:5
	switch 1000000 1 idle 0 hog:9:49
	echo '1100000 cpu=0 irq_handler_entry irq=24 name=eth0'
	echo '1102000 cpu=0 softirq_raise vec=3'
	echo '1105000 cpu=0 irq_handler_exit irq=24 ret=1'
	echo '1110000 cpu=0 softirq_entry vec=3'
	echo '1120000 cpu=0 workqueue_activate_work work=1'
	echo '1130000 cpu=0 softirq_exit vec=3'
	switch 1150000 0 shell:5 1 kworker:6
	echo '1160000 cpu=0 workqueue_execute_start work=1 function=0xffff1000'
	wake 1200000 0 reader:7:115 1
	echo '1210000 cpu=0 workqueue_execute_end work=1 function=0xffff1000'
	irq 1300000 1400000 1 25 nvme0
	echo '2000000 cpu=0 sched_migrate_task comm=reader pid=7 prio=115 orig_cpu=1 dest_cpu=0'
	switch 2200000 0 kworker:6 1 reader:7:115
} | make_all chain
run_all chain explain -n reader
expect_stdout <<'END'
#1  reader (tid 7, nice -5) waited 1.000 ms for CPU 0, from 0.001200 to 0.002200
    Most of it, 70.0%, went to hog (tid 9, RT 50).

     -100.000 us  CPU 0   irq 24 (eth0) comes in
      -98.000 us  CPU 0   softirq NET_RX is raised in irq 24 (eth0)
      -90.000 us  CPU 0   softirq NET_RX starts
      -80.000 us  CPU 0   work item rx_work is queued in softirq NET_RX
      -40.000 us  CPU 0   work item rx_work starts in kworker (tid 6)
               0  CPU 0   work item rx_work wakes reader (tid 7)
     +800.000 us  CPU 0   reader (tid 7) is moved to this CPU
       +1.000 ms  CPU 0   reader (tid 7) gets the CPU

    Meanwhile, CPUs 1 and 0 were held by:
      700.000 us   70.0%  ##############        hog (tid 9, RT 50)
      200.000 us   20.0%  ####                  kworker (tid 6, nice 0)
      100.000 us   10.0%  ##                    irq 25 (nvme0)

END
run_all chain explain -n reader --chain --csv
expect_stdout <<'END'
rank,time_ns,cpu,step,class,name,tid,by_class,by_name,by_tid
1,1100000,0,run,irq,eth0,5,,,
1,1102000,0,raise,softirq,NET_RX,,irq,eth0,
1,1110000,0,run,softirq,NET_RX,5,,,
1,1120000,0,queue,workqueue,rx_work,,softirq,NET_RX,
1,1160000,0,run,workqueue,rx_work,6,,,
1,1200000,0,wake,task,reader,7,workqueue,rx_work,
1,2000000,0,migrate,task,reader,7,,,
1,2200000,0,run,task,reader,7,,,
END
run_all chain explain -n rx_work --csv
expect_columns class,latency_ns,cause,cause_ns <<'END'
workqueue,40000,shell,20000
workqueue,40000,NET_RX,10000
workqueue,40000,kworker,10000
END

# The timer's clock is 5 s ahead of the trace's. It is due at 1.5 ms, when a long irq has begun.
{
	echo 'symbol 0xffff1000 hrtimer_wakeup'
	echo 'symbol 0xffff2000 end'
	switch 1000000 0 idle 0 cyclic:7:19
	echo '1010000 cpu=0 hrtimer_start hrtimer=1 function=0xffff1000 expires=5001400000'
	echo '1020000 cpu=0 hrtimer_start hrtimer=1 function=0xffff1000 expires=5001500000'
	switch 1030000 0 cyclic:7:19 1 idle
	irq 1450000 1800000 0 24 eth0
	echo '1810000 cpu=0 local_timer_entry vector=236'
	echo '1820000 cpu=0 hrtimer_expire_entry hrtimer=1 function=0xffff1000 now=5001820000'
	wake 1830000 0 cyclic:7:19 0
	echo '1840000 cpu=0 hrtimer_expire_exit hrtimer=1'
	echo '1850000 cpu=0 local_timer_exit vector=236'
	switch 1900000 0 idle 0 cyclic:7:19
} | make_all timer
run_all timer explain -t 7
expect_stdout <<'END'
#1  cyclic (tid 7, RT 80) waited 400.000 us for CPU 0, from 0.001500 to 0.001900
    Most of it, 75.0%, went to irq 24 (eth0).

               0  CPU 0   hrtimer_wakeup is due
     +310.000 us  CPU 0   interrupt local_timer comes in
     +320.000 us  CPU 0   hrtimer_wakeup fires, 320.000 us late
     +330.000 us  CPU 0   hrtimer_wakeup wakes cyclic (tid 7)
     +400.000 us  CPU 0   cyclic (tid 7) gets the CPU

    While the timer was late (320.000 us), CPU 0 was held by:
      300.000 us   75.0%  ###############       irq 24 (eth0)
       10.000 us    2.5%  #                     idle
       10.000 us    2.5%  #                     interrupt local_timer

    After it fired (80.000 us), CPU 0 was held by:
       50.000 us   12.5%  ###                   idle
       20.000 us    5.0%  #                     hrtimer_wakeup
       10.000 us    2.5%  #                     interrupt local_timer

END
run_all timer explain -t 7 --csv
expect_columns start_ns,latency_ns,timer_late_ns,cause,cause_ns,cause_timer_late_ns <<'END'
1500000,400000,320000,eth0,300000,300000
1500000,400000,320000,idle,60000,10000
1500000,400000,320000,hrtimer_wakeup,20000,0
1500000,400000,320000,local_timer,20000,10000
END
run_all timer explain -k hrtimer
expect_in stdout '#1  hrtimer_wakeup waited 320.000 us for CPU 0'
# The wait begins before this window, though the wakeup lies inside.
run_all timer explain -t 7 --time 0.0016,
expect_stdout </dev/null

# A threaded irq, as on PREEMPT_RT: the chain goes on through the thread's own wakeup.
{
	switch 1000 0 idle 0 shell:5
	echo '2000 cpu=0 irq_handler_entry irq=24 name=eth0'
	wake 2100 0 irq/24-eth0:8:49 0
	echo '2200 cpu=0 irq_handler_exit irq=24 ret=2'
	switch 3000 0 shell:5 0 irq/24-eth0:8:49
	echo '3100 cpu=0 softirq_raise vec=3'
	echo '3200 cpu=0 softirq_entry vec=3'
	wake 3300 0 reader:7 0
	echo '3400 cpu=0 softirq_exit vec=3'
	switch 4000 0 irq/24-eth0:8:49 1 reader:7
} | make_all thread
run_all thread explain -t 7 --chain --csv
expect_columns time_ns,step,name,by_name <<'END'
2000,run,eth0,
2100,wake,irq/24-eth0,eth0
3000,run,irq/24-eth0,
3100,raise,NET_RX,irq/24-eth0
3200,run,NET_RX,
3300,wake,reader,NET_RX
4000,run,reader,
END

# A softirq that keeps raising itself is followed back once. An irq is not the doing of what it interrupts.
{
	switch 1000 0 idle 0 shell:5
	echo '1500 cpu=0 softirq_raise vec=3'
	for n in 2 3 4 5; do
		echo "${n}000 cpu=0 softirq_entry vec=3"
		echo "${n}100 cpu=0 softirq_raise vec=3"
		echo "${n}200 cpu=0 softirq_exit vec=3"
	done
	echo '9000 cpu=0 softirq_entry vec=3'
	echo '9100 cpu=0 irq_handler_entry irq=24 name=eth0'
	wake 9200 0 reader:7 0
	echo '9300 cpu=0 irq_handler_exit irq=24 ret=1'
	echo '9400 cpu=0 softirq_exit vec=3'
	switch 9500 0 shell:5 1 reader:7
} | make_all again
run_all again explain -n NET_RX --top 1 --chain --csv
expect_columns time_ns,step <<'END'
5000,run
5100,raise
9000,run
END
run_all again explain -t 7 --chain --csv
expect_columns time_ns,name <<'END'
9100,eth0
9200,reader
9500,reader
END

# A name cannot move the cursor.
{
	switch 1000 0 victim:7 0 '"a\x1b[2J":9'
	switch 2000 0 '"a\x1b[2J":9' 1 victim:7
} | make_trace escape.dat
run_ok explain escape.dat
expect_in stdout 'went to a\x1b[2J (tid 9, nice 0)'
expect_in stdout 'victim (tid 7) is taken off the CPU, still runnable'

# A deadline task blocks on low's lock, so low keeps an RT task waiting. Later low is merely itself.
{
	switch 1000 0 idle 0 low:5
	echo '2000 cpu=0 sched_pi_setprio comm=low pid=5 oldprio=120 newprio=-1'
	wake 3000 0 rt:7:9 0
	echo '8000 cpu=0 sched_pi_setprio comm=low pid=5 oldprio=-1 newprio=120'
	switch 8100 0 low:5 0 rt:7:9
	switch 8200 0 rt:7:9 1 low:5
	wake 9000 0 rt:7:9 0
	switch 9500 0 low:5 1 rt:7:9
} | make_all boost
run_all boost explain -t 7 --csv
printf '%s\n' low,-1,5100 low,120,500 | expect_columns cause,cause_prio,cause_ns
run_all boost explain -t 7 --top 1
expect_in stdout 'went to low (tid 5, deadline, boosted from nice 0).'
run_all boost explain -t 7 --at 9000ns
expect_in stdout 'went to low (tid 5, nice 0).'

# The kernel wakes an irq's thread just after the handler returns. The chain takes that run, and not an earlier one.
{
	switch 1000 0 idle 0 shell:5
	irq 1200 1300 0 24 eth0
	echo '2000 cpu=0 irq_handler_entry irq=24 name=eth0'
	echo '2200 cpu=0 irq_handler_exit irq=24 ret=2'
	wake 2300 0 irq/24-eth0:8:49 0
	switch 3000 0 shell:5 0 irq/24-eth0:8:49
	irq 4000 4100 0 24 eth0
} | make_all after
run_all after explain -t 8 --chain --csv
printf '%s\n' 2000,run,eth0, 2300,wake,irq/24-eth0,eth0 3000,run,irq/24-eth0, | expect_columns time_ns,step,name,by_name
