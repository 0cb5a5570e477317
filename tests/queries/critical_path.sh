#!/bin/sh
# critical-path, on scenes that are small enough to work out by hand.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

shares=tid,state,cause_class,cause,cause_tid,total_ns
steps=start_ns,end_ns,depth,comm,state,cause_class

# A priority inversion: high sleeps until low wakes it, and medium keeps low off CPU 1.
{
	switch 1000 0 idle 0 high:1:69
	switch 1000 1 idle 0 low:3:89
	echo '1500 cpu=0 sys_exit id=0 ret=0'
	echo '2000 cpu=0 print buf="B|1|request"'
	echo '2500 cpu=0 sys_enter id=202'
	switch 3000 0 high:1:69 1 idle
	switch 4000 1 low:3:89 0 medium:2:79
	irq 5000 5500 1 24 eth0
	switch 14000 1 medium:2:79 1 low:3:89
	irq 14200 14300 1 24 eth0
	wake 15000 1 high:1:69 0
	switch 15200 0 idle 0 high:1:69
	echo '15500 cpu=0 sys_exit id=202 ret=0'
	echo '16000 cpu=0 print buf="E|1"'
	switch 17000 0 high:1:69 1 idle
} >inversion.script
{ echo 'feature 6 "x86_64"' && cat inversion.script; } | make_trace inversion.data
run_ok critical-path --span request --csv inversion.data
expect_columns $shares <<'END'
3,runnable,task,medium,2,9500
3,running,task,low,3,1900
1,running,task,high,1,1800
3,runnable,irq,eth0,,500
1,runnable,idle,,,200
3,interrupted,irq,eth0,,100
END
run_ok critical-path --span futex --steps inversion.data
expect_stdout <<'END'
high (tid 1) slept for 12.000 us in futex, waiting for low (tid 3), which medium (tid 2, RT 20) kept off CPU 1 for 9.500 us.
    Those 9.500 us are 73.1% of syscall futex, which took 13.000 us from 0.000002 to 0.000015.

    The chain to the largest share:
       12.000 us  high (tid 1) slept in futex, waiting for low (tid 3)
        9.500 us    low (tid 3) was kept off CPU 1 by medium (tid 2, RT 20)

    Where the time went:
        9.500 us   73.1%  ###############       low (tid 3) was kept off CPU 1 by medium (tid 2, RT 20)
        1.900 us   14.6%  ###                   low (tid 3) ran
          800 ns    6.2%  #                     high (tid 1) ran
          500 ns    3.8%  #                     low (tid 3) was kept off CPU 1 by irq 24 (eth0)
          200 ns    1.5%                        high (tid 1) was runnable while CPU 0 was idle
          100 ns    0.8%                        low (tid 3) was interrupted by irq 24 (eth0)

    The steps:
             0.000002        500 ns  high (tid 1) ran
             0.000003     12.000 us  high (tid 1) slept in futex, waiting for low (tid 3)
             0.000003      1.000 us    low (tid 3) ran
             0.000004     10.000 us    low (tid 3) was kept off CPU 1 by medium (tid 2, RT 20) (500 ns of it had other causes)
             0.000014      1.000 us    low (tid 3) ran (interrupted for 100 ns of it)
             0.000015        200 ns  high (tid 1) was runnable while CPU 0 was idle
             0.000015        300 ns  high (tid 1) ran

END

# A window may end before the wakeup. --at takes one sleep, or offers the nearest.
make_all all <inversion.script
run_all all critical-path -n high --time 0.0000035,0.0000045 --steps --csv
printf '%s\n' 3500,4000,1,low,running,task 4000,4500,1,low,runnable,task | expect_columns $steps
run_all all critical-path -t 1 --at 0.00001 --csv
[ "$(cut -d, -f 10,11 stdout | sort -u | head -n 1)" = 3000,15000 ] || fail '--at chose another window'
run_ok critical-path -t 1 --at 0.000016 all.dat
expect_in stderr 'the nearest sleep is that of high (tid 1), for 12.000 us: --at 0.000003'
run_ok explain -t 1 --at 0.00001 all.dat
expect_in stderr 'high (tid 1) was sleeping then, for 12.000 us from 0.000003'

# The command that explain offers runs as printed, whatever the file is called.
cp all.dat "./-it's a \$file.dat"
run_ok explain -t 1 --at 0.00001 -i "-it's a \$file.dat"
eval "run_ok $(sed -n 's/.*waited for: kwork-analyze //p' stderr)"
expect_in stdout 'high (tid 1) slept for 12.000 us'
run_ok explain -t 1 --at 0.000016 all.dat
expect_in stderr 'the nearest wait is that of high (tid 1), for 200 ns: --at 0.000015'

# The worst wait of high is 200 ns, and that of low is its whole story.
for choice in '-t 1' '-n high' '-t 1 -n high'; do
	# shellcheck disable=SC2086
	run_ok explain $choice all.dat
	expect_in stderr 'high (tid 1) was sleeping for longer, 12.000 us from 0.000003'
	expect_in stderr 'kwork-analyze critical-path -t 1 --at 0.000003 all.dat'
done
for choice in '-t 3' '-t 1 --time 0.000014,'; do
	# shellcheck disable=SC2086
	run_ok explain $choice all.dat
	expect_not_in stderr critical-path
done

# That is a fault of the command line, so no trace is read, and info does not hold it against one.
run 2 critical-path missing.dat
expect_in stderr 'say whose path is wanted'
run_ok info --csv all.dat
grep -q '^answers,.*critical-path' stdout || fail 'info denies critical-path'
run 1 critical-path -t 1 --at 5 all.dat
expect_in stderr 'lies outside the trace'
run_ok critical-path --span reqest inversion.data
expect_in stderr 'no span is called reqest; the slowest markers and syscalls are request, futex'

# One mention of the function serves many windows.
run_all all sql --csv 'SELECT value AS start, sum(end_ns - start_ns) AS ns, max(depth) AS deepest
	FROM generate_series(1000, 15000, 7000), critical_path((SELECT id FROM tasks WHERE tid = 1), value, value + 2000)
	GROUP BY value'
printf '%s\n' 1000,2000,0 8000,2000,1 15000,2000,0 | expect_columns start,ns,deepest

# The path stops at a gap. After it, the task is known to have slept until its wakeup.
sed '/^14000 /i 9000 cpu=1 lost' inversion.script | make_trace lossy.dat
run_ok critical-path -t 1 --time 0.000003,0.000015 lossy.dat
expect_in stdout 'cannot be followed'
expect_in stdout 'events were lost'
expect_in stderr 'so nobody is blamed for that time'

# work_scene QUEUER: the client sleeps until a work item wakes it, which QUEUER queues at 300.
work_scene() {
	echo 'symbol 0x1000 flush_it'
	switch 100 0 idle 0 client:1
	switch 100 1 idle 0 writer:2
	[ "$1" = 0 ] || switch 200 0 client:1 2 idle
	echo "300 cpu=$1 workqueue_activate_work work=7"
	wake 310 "$1" kworker/2:9 2
	[ "$1" = 1 ] || switch 310 0 client:1 2 idle
	switch 400 2 idle 0 kworker/2:9
	echo '410 cpu=2 workqueue_execute_start work=7 function=0x1000'
	wake 900 2 client:1 0
	echo '910 cpu=2 workqueue_execute_end work=7'
	switch 1000 0 idle 0 client:1
}
work_scene 1 | make_all work
run_all work critical-path -t 1 --time 0.0000002,0.0000009 --steps --csv
expect_columns $steps <<'END'
200,300,1,writer,running,task
300,310,2,writer,running,task
310,400,1,kworker/2,runnable,idle
400,410,1,kworker/2,running,task
410,900,1,kworker/2,running,task
END
work_scene 0 | make_all own_work
run_all own_work critical-path -t 1 --time 0.00000031,0.0000009 --csv
printf '%s\n' 9,running,task,kworker/2,9,500 9,runnable,idle,,,90 | expect_columns $shares

# A child that did not exist yet leads to its parent, and an irq's thread to its irq.
{
	switch 100 0 idle 0 client:1
	switch 100 1 idle 0 shell:2
	switch 100 2 idle 0 irq/24-eth0:9:49
	switch 150 2 irq/24-eth0:9:49 1 idle
	switch 200 0 client:1 1 idle
	echo '300 cpu=1 sched_process_fork parent_comm=shell parent_pid=2 child_comm=child child_pid=3'
	echo '310 cpu=1 sched_wakeup_new comm=child pid=3 prio=120 target_cpu=1'
	switch 320 1 shell:2 1 child:3
	switch 400 1 child:3 1 idle
	irq 600 610 2 24 eth0
	echo '611 cpu=2 flags=8 sched_waking comm=irq/24-eth0 pid=9 prio=49 target_cpu=2'
	switch 620 2 idle 0 irq/24-eth0:9:49
	wake 700 2 child:3 1
	switch 705 1 idle 0 child:3
	wake 800 1 client:1 0
	switch 900 0 idle 0 client:1
} | make_all fork
run_all fork critical-path -t 1 --time 0.0000002,0.0000008 --steps --csv
expect_columns $steps <<'END'
200,300,2,shell,running,task
300,310,2,shell,running,task
310,320,1,child,runnable,task
320,400,1,child,running,task
400,611,2,irq/24-eth0,sleeping,irq
611,620,2,irq/24-eth0,runnable,idle
620,700,2,irq/24-eth0,running,task
700,705,1,child,runnable,idle
705,800,1,child,running,task
END
run_ok critical-path -t 1 --time 0.0000002,0.0000008 fork.dat
expect_in stdout 'which waited for irq/24-eth0 (tid 9), which slept for 211 ns, until irq 24 (eth0) woke it.'
expect_in stderr 'kwork-record -k all,hrtimer,syscall'

# Each of 3000 tasks wakes the next, and the first is the slow one.
awk 'function switch_to(time, prev, state, next_tid) {
		printf "%d cpu=0 sched_switch prev_comm=t prev_pid=%d prev_state=%d next_comm=t next_pid=%d\n",
			time, prev, state, next_tid
	}
	BEGIN {
		for (n = 3001; n > 1; n--) switch_to(4000 - n, n % 3001, n < 3001, n - 1)
		for (n = 1; n < 3000; n++) {
			printf "%d cpu=0 sched_waking comm=t pid=%d\n", 900000 + 10 * n, n + 1
			switch_to(900001 + 10 * n, n, 1, n + 1)
		}
	}' | make_trace relay.dat
run_ok critical-path -t 3000 --time 0.000005, relay.dat
expect_in stdout 'waiting for t (tid 2999), which waited, through 2997 more tasks, for t (tid 1), which ran for 895.010 us.'
expect_in stdout '... 2990 more tasks ...'

# The call chains of the sleeper and of the waker begin outside the scheduler.
{
	printf 'symbol 0x%s000 %s\n' 1 __schedule 2 pipe_read 3 try_to_wake_up 4 pipe_write 5 do_syscall \
		6 schedule_timeout 7 autoremove_wake_function 8 __wake_up_common 9 end
	switch 100 0 idle 0 reader:1
	switch 100 1 idle 0 writer:2
	switch 200 0 reader:1 1 idle | sed 's/sched_switch/stack=0x1001,0x6001,0x2001,0x5001 &/'
	wake 900 1 reader:1 0 | sed 's/sched_waking/stack=0x3001,0x7001,0x8001,0x4001,0x5001 &/'
	switch 1000 0 idle 0 reader:1
} | make_trace stacks.dat
run_ok critical-path -t 1 --steps stacks.dat
expect_in stdout 'slept for 700 ns at pipe_read, waiting for writer (tid 2)'
expect_in stdout 'sleeper: pipe_read < do_syscall'
expect_in stdout 'waker:   pipe_write < do_syscall'

# throttled SYMBOL: a task is held back for 90 ms beside a neighbour, until a timer of that name.
throttled() {
	echo "symbol $1"
	switch 1000000 0 idle 0 capped:1
	switch 10000000 0 capped:1 0 neighbour:2
	echo '100000000 cpu=0 hrtimer_expire_entry hrtimer=1 function=0xffffffff81001000'
	echo '100001000 cpu=0 hrtimer_expire_exit hrtimer=1'
	switch 100100000 0 neighbour:2 0 capped:1
}
throttled '0xffffffff81001000 sched_cfs_period_timer' | make_trace quota.dat
run_ok critical-path -t 1 quota.dat
expect_in stdout "capped (tid 1) was throttled for 90.000 ms by its cgroup's CPU quota."
run_ok explain -t 1 quota.dat
expect_in stdout "It was throttled by its cgroup's CPU quota for 99.9% of that time."
run_ok explain -t 1 --csv quota.dat
expect_columns cause_class,cause,cause_ns <<'END'
throttled,cgroup quota,90000000
task,neighbour,99000
hrtimer,sched_cfs_period_timer,1000
END
run_ok interruptions -t 1 -S --over 1ms quota.dat
expect_in stdout 'lost its CPU 1 time for over 1.000 ms, for 90.100 ms in all'
expect_in stdout 'throttled (cgroup quota)'
throttled '' | sed 1d | make_trace unnamed.dat
for command in explain critical-path; do
	run_ok $command -t 1 unnamed.dat
	expect_not_in stdout throttled
	expect_in stderr 'the timers that would show it have no names'
done

# On PREEMPT_RT a thread runs the timers. It is not awaited, even after it has done work that a task asked for.
{
	switch 100 0 idle 0 client:1
	switch 100 1 idle 0 ktimers/1:9:98
	switch 200 0 client:1 1 idle
	for start in 300 310; do
		echo "$start cpu=1 softirq_raise vec=$((start / 10 - 27))"
		echo "$((start + 1)) cpu=1 softirq_entry vec=$((start / 10 - 27))"
	done
	echo '320 cpu=1 softirq_exit vec=4'
	echo '330 cpu=1 softirq_exit vec=3'
	switch 400 1 ktimers/1:9:98 1 idle
	switch 800 1 idle 0 ktimers/1:9:98
	echo '810 cpu=1 flags=16 hrtimer_expire_entry hrtimer=1 function=0x1000'
	echo '900 cpu=1 flags=16 sched_waking comm=client pid=1 prio=120 target_cpu=0'
	echo '910 cpu=1 flags=16 hrtimer_expire_exit hrtimer=1'
	switch 1000 0 idle 0 client:1
} | make_all rt_timer
run_all rt_timer critical-path -t 1 --time 0.0000002,0.0000009 --csv
echo 1,sleeping,timer,700 | expect_columns tid,state,cause_class,total_ns

# Two tasks ask for one softirq. Its thread is awaited only from the first raise.
{
	switch 100 0 idle 0 client:1
	switch 100 1 idle 0 ksoftirqd/1:9
	switch 150 1 ksoftirqd/1:9 1 first:2
	switch 200 0 client:1 1 idle
	echo '700 cpu=1 softirq_raise vec=3'
	wake 700 1 ksoftirqd/1:9 1
	switch 750 1 first:2 1 second:3
	echo '760 cpu=1 softirq_raise vec=3'
	switch 800 1 second:3 1 ksoftirqd/1:9
	echo '800 cpu=1 softirq_entry vec=3'
	echo '900 cpu=1 flags=16 sched_waking comm=client pid=1 prio=120 target_cpu=0'
	echo '910 cpu=1 softirq_exit vec=3'
	switch 1000 0 idle 0 client:1
} | make_all shared_softirq
run_all shared_softirq critical-path -t 1 --time 0.0000002,0.0000009 --steps --csv
expect_columns $steps <<'END'
200,700,0,client,sleeping,softirq
700,750,1,ksoftirqd/1,runnable,task
750,800,1,ksoftirqd/1,runnable,task
800,900,1,ksoftirqd/1,interrupted,softirq
END

# Running is the largest share, but most of the time goes to three holders.
{
	switch 100 0 idle 0 client:1
	switch 400 0 client:1 0 a:2
	switch 650 0 a:2 1 b:3
	switch 900 0 b:3 1 c:4
	switch 1100 0 c:4 1 client:1
} | make_trace queue.dat
run_ok critical-path -t 1 queue.dat
expect_in stdout 'client (tid 1) ran for 300 ns.'
expect_in stdout 'The path as a whole is 70.0% waiting for a CPU, 30.0% running.'
run_ok critical-path -t 0 inversion.data
expect_in stderr 'tid 0 stands for the idle task'

# The hog's longest stay is at nice 0, but most of its time is at RT 50. A sum of sleeps says how many they are.
{
	switch 100 0 idle 0 client:1
	switch 110 0 client:1 0 hog:2
	switch 410 0 hog:2 0 client:1
	for start in 420 630; do
		switch $start 0 client:1 0 hog:2:49
		switch $((start + 200)) 0 hog:2:49 0 client:1
	done
	for start in 1000 2000; do
		switch $start 0 client:1 1 idle
		echo "$((start + 900)) cpu=0 flags=8 sched_waking comm=client pid=1 prio=120 target_cpu=0"
		switch $((start + 910)) 0 idle 0 client:1
	done
} | make_trace promoted.dat
for more in '' --steps; do
	run_ok critical-path -t 1 --time ,0.000001 ${more:+"$more"} promoted.dat
	expect_in stdout 'was kept off CPU 0 for 700 ns by hog (tid 2, RT 50).'
	run_ok critical-path -t 1 --time 0.000001, ${more:+"$more"} promoted.dat
	expect_in stdout 'client (tid 1) slept 2 times for a total of 1.800 us, until an interrupt'
done

# One task sleeps when the trace begins, and the other when it ends.
{
	switch 1000 0 idle 0 early:1
	wake 5000 0 late:2 0
	switch 6000 0 early:1 1 late:2
	switch 20000 0 late:2 1 idle
} | make_trace ends.dat
run_ok critical-path -t 1 ends.dat
expect_in stdout 'early (tid 1) slept for 14.000 us, and was still asleep where the trace ends or has a gap.'
run_ok explain -t 2 --at 0.000002 ends.dat
expect_in stderr 'late (tid 2) was asleep then, for 4.000 us from 0.000001'
expect_in stderr 'kwork-analyze critical-path -t 2 --at 0.000002 ends.dat'

# A parent waits for three children in turn, and none of them takes as long as it does itself.
{
	switch 100 0 idle 0 parent:1
	for job in 2 3 4; do
		switch $((job * 200 + 100)) 0 parent:1 1 job:$job
		wake $((job * 200 + 300)) 0 parent:1 0
		switch $((job * 200 + 300)) 0 job:$job 1 parent:1
	done
} | make_trace jobs.dat
run_ok critical-path -t 1 jobs.dat
expect_in stdout 'The path as a whole is 100.0% running. 60.0% of it is in 3 awaited tasks.'
