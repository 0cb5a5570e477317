#!/bin/sh
# Priorities follow inheritance, and an irq's thread is woken by its irq.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# Task 7 inherits 9, then a deadline task's -1, and gives both back. The end of its next boost shows only in a switch.
make_both boost <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_prio=120
2000 cpu=1 tid=8 sched_pi_setprio pid=7 oldprio=120 newprio=9
3000 cpu=1 tid=8 sched_pi_setprio pid=7 oldprio=9 newprio=-1
4000 cpu=0 sched_pi_setprio pid=7 oldprio=-1 newprio=120
5000 cpu=0 sched_switch prev_pid=7 prev_prio=120 next_pid=9 next_prio=120
5500 cpu=0 sched_pi_setprio pid=7 oldprio=120 newprio=-1
6000 cpu=0 sched_switch prev_pid=9 prev_prio=120 prev_state=1 next_pid=7 next_prio=-1
7000 cpu=0 sched_switch prev_pid=7 prev_prio=120 prev_state=1 next_pid=0
END
expect_on 'boost.data boost.dat' sql --csv 'SELECT start_ns, prio FROM timeline WHERE tid = 7
	UNION ALL SELECT start_ns, prio FROM waits' <<'END'
start_ns,prio
1000,120
2000,9
3000,-1
4000,120
6000,-1
5000,-1
END
expect_on 'boost.data boost.dat' sql --csv 'SELECT time_ns, duration_ns, prio, own_prio FROM _boosts' <<'END'
time_ns,duration_ns,prio,own_prio
2000,1000,9,120
3000,1000,-1,120
5500,1500,-1,120
END

# The wakeup comes after the handler's exit, with or without flags, and also on top of a softirq.
# Another irq's thread, or a wakeup long after, is not this irq's doing.
make_both thread <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=app
2000 cpu=0 irq_handler_entry irq=24 name=eth0
2100 cpu=0 irq_handler_exit irq=24 ret=2
2200 cpu=0 flags=9 sched_waking pid=60 comm=irq/24-eth0 target_cpu=0
3000 cpu=0 softirq_entry vec=1
3100 cpu=0 irq_handler_entry irq=25 name=nvme
3200 cpu=0 irq_handler_exit irq=25 ret=2
3300 cpu=0 sched_waking pid=61 comm=irq/25-nvme target_cpu=0
3400 cpu=0 softirq_exit vec=1
4000 cpu=0 irq_handler_entry irq=26 name=gpio
4100 cpu=0 irq_handler_exit irq=26 ret=1
4200 cpu=0 sched_waking pid=62 comm=irq/2-spi target_cpu=0
9000000 cpu=0 sched_waking pid=63 comm=irq/26-gpio target_cpu=0
END
expect_on 'thread.data thread.dat' sql --csv 'SELECT tid, waker_class, waker FROM waits ORDER BY tid' <<'END'
tid,waker_class,waker
60,irq,eth0
61,irq,nvme
62,task,app
63,task,app
END
