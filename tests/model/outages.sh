#!/bin/sh
# Time suspended or offline is neither a task's nor idle, and is no loss of events.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

gaps='SELECT start_ns, end_ns, cpu, cause FROM gaps'

# After a deep sleep the clock jumps in syscore_resume. Suspend-to-idle freezes it instead.
make_both sleep <<'END'
printk 0x10 "machine_suspend"
printk 0x20 "syscore_resume"
printk 0x30 "timekeeping_freeze"
printk 0x40 "thaw_processes"
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=rtcwake
1500 cpu=0 sched_waking pid=8
2000 cpu=0 suspend_resume action=0x10 val=3 start=1
2100 cpu=0 suspend_resume action=0x10 val=3 start=0
2200 cpu=0 suspend_resume action=0x20 start=1
60002000 cpu=0 suspend_resume action=0x20 start=0
60002500 cpu=0 suspend_resume action=0x40 start=1
60003000 cpu=0 suspend_resume action=0x30 start=1
90003000 cpu=0 suspend_resume action=0x30 start=0
90005000 cpu=0 sched_switch prev_pid=7 prev_comm=rtcwake prev_state=1 next_pid=8
END
run_ok import sleep.dat -o sleep.db
expect_on 'sleep.data sleep.dat sleep.db' sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
2000,60002000,,suspended
60003000,90003000,,suspended
END
expect_in stderr 'suspended for 90.000 ms'
expect_not_in stderr lost
expect_on 'sleep.data sleep.dat sleep.db' sql --csv "SELECT sum(duration_ns) AS ns FROM timeline WHERE tid = 7
	UNION ALL SELECT count(delay_ns) FROM waits" <<'END'
ns
4000
0
END
run_ok top --csv sleep.dat
expect_in stdout 'rtcwake,4000,100'
echo 'lost = 0' >budget
run_ok check budget sleep.dat

# CPU 1 goes offline and comes back, as its hotplug thread shows. A wait on CPU 0 stays known.
cat >hotplug <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7
1000 cpu=1 sched_switch prev_pid=0 next_pid=21 next_comm=cpuhp/1
2000 cpu=1 sched_switch prev_pid=21 prev_comm=cpuhp/1 prev_state=64 next_pid=0
3000 cpu=0 sched_waking pid=8 target_cpu=0
4000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=8
8000 cpu=1 sched_switch prev_pid=0 next_pid=21 next_comm=cpuhp/1
9000 cpu=1 sched_switch prev_pid=21 prev_comm=cpuhp/1 prev_state=1 next_pid=0
10000 cpu=0 sched_switch prev_pid=8 prev_state=1 next_pid=0
END
make_both parked <hotplug
sed '/^4000/i 3500 cpu=0 cpuhp_enter cpu=1 target=0 idx=9
/^8000/i 8000 cpu=0 cpuhp_enter cpu=1 target=230 idx=1
s/prev_state=64/prev_state=1/' hotplug >script
make_both announced <script
sed '/^3000/i 2000 cpu=1 offline
/^8000/i 8000 cpu=1 online' hotplug >script
make_trace stated.data <script
files='parked.data parked.dat announced.data announced.dat stated.data'
expect_on "$files" sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
2000,8000,1,offline
END
expect_on "$files" top --per-cpu --csv <<'END'
cpu,covered_ns,task_ns,idle_ns,irq_ns,softirq_ns,unknown_ns
0,9000,9000,0,0,0,0
1,3000,2000,1000,0,0,6000
END
expect_in stderr 'time offline is left out: 6.000 us on CPU 1'
expect_on "$files" sql --csv 'SELECT tid, delay_ns FROM waits' <<'END'
tid,delay_ns
8,1000
END

# A CPU that never comes back is offline to the end.
grep -v '^[89]000' hotplug >script
make_both gone <script
expect_on 'gone.data gone.dat' sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
2000,10000,1,offline
END

# As kernels really do it: the stopper runs last and first, and the switch that parks it is not traced.
cat >real_steps <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7
1000 cpu=1 sched_switch prev_pid=0 next_pid=21 next_comm=cpuhp/1
1500 cpu=1 sched_switch prev_pid=21 prev_comm=cpuhp/1 prev_state=64 next_pid=0
2000 cpu=1 sched_switch prev_pid=0 next_pid=20 next_comm=migration/1
8000 cpu=1 sched_switch prev_pid=0 next_pid=20 next_comm=migration/1
8100 cpu=1 sched_switch prev_pid=20 prev_comm=migration/1 prev_state=1 next_pid=0
8500 cpu=1 sched_switch prev_pid=0 next_pid=21 next_comm=cpuhp/1
9000 cpu=1 sched_switch prev_pid=21 prev_comm=cpuhp/1 prev_state=1 next_pid=0
10000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=0
END
make_both real <real_steps
expect_on 'real.data real.dat' sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
2000,8000,1,offline
END
expect_not_in stderr missing

# The CPU was offline when the trace began.
grep -v '^[12]... cpu=1' real_steps >script
make_both late <script
expect_on 'late.data late.dat' sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
1000,8000,1,offline
END

# perf's events die while cpuhp/1 runs. Task 8 may then have run on CPU 1, after that came back.
make_trace dead.data <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7
2000 cpu=1 sched_switch prev_pid=0 next_pid=21 next_comm=cpuhp/1
1000000 cpu=0 sched_waking pid=8 target_cpu=1
9000000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=8
END
expect_on dead.data sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
2000,9000000,1,offline
END
expect_on dead.data sql --csv 'SELECT tid, delay_ns FROM waits' <<'END'
tid,delay_ns
8,
END

# Before Linux 6.2, a driver's new hotplug callback names target 0 for the boot CPU, which stays online.
make_both boot <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=18 next_comm=cpuhp/0
2000 cpu=0 cpuhp_enter cpu=0 target=0 idx=200
3000 cpu=0 sched_switch prev_pid=18 prev_comm=cpuhp/0 prev_state=1 next_pid=0
9000 cpu=0 sched_switch prev_pid=0 next_pid=18 next_comm=cpuhp/0
900000000 cpu=0 sched_switch prev_pid=18 prev_comm=cpuhp/0 prev_state=1 next_pid=0
990000000 cpu=1 sched_switch prev_pid=0 next_pid=7
END
expect_on 'boot.data boot.dat' sql --csv 'SELECT count(*) AS n FROM gaps' <<'END'
n
0
END

# Only the end of a suspend was recorded.
make_both woke <<'END'
printk 0x10 "machine_suspend"
1000 cpu=1 sched_switch prev_pid=0 next_pid=7
2000 cpu=1 sched_switch prev_pid=7 prev_state=1 next_pid=0
60000000 cpu=0 tid=9 suspend_resume action=0x10 val=3 start=0
END
expect_on 'woke.data woke.dat' sql --csv "$gaps" <<'END'
start_ns,end_ns,cpu,cause
2000,60000000,,suspended
END
