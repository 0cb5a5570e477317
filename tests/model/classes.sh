#!/bin/sh
# The classes beyond perf's three, and timehist --min.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

{
	for function in 1:tick 2:watchdog 3:rx_tasklet 4:perf_nmi 5:end; do
		echo "symbol 0xffff${function%:*}000 ${function#*:}"
	done
	echo 'printk 0xffffa000 "Rescheduling interrupts"'
	switch 1000 0 idle 0 shell:5
	echo '1500 cpu=0 hrtimer_start hrtimer=1 function=0xffff1000 expires=901800'
	echo '2000 cpu=0 local_timer_entry vector=236'
	echo '2100 cpu=0 hrtimer_expire_entry hrtimer=1 function=0xffff1000 now=902100'
	echo '2150 cpu=0 softirq_raise vec=1'
	echo '2500 cpu=0 hrtimer_expire_exit hrtimer=1'
	echo '2600 cpu=0 local_timer_exit vector=236'
	echo '3000 cpu=0 softirq_entry vec=1'
	echo '3100 cpu=0 timer_expire_entry timer=2 function=0xffff2000'
	echo '3500 cpu=0 nmi_handler handler=0xffff4000 delta_ns=200 handled=1'
	echo '3800 cpu=0 timer_expire_exit timer=2'
	echo '4000 cpu=0 softirq_exit vec=1'
	echo '5000 cpu=0 softirq_entry vec=6'
	echo '5100 cpu=0 tasklet_entry tasklet=3 func=0xffff3000'
	irq 5200 5250 0 24 eth0
	echo '5900 cpu=0 tasklet_exit tasklet=3 func=0xffff3000'
	echo '5950 cpu=0 softirq_exit vec=6'
	echo '6000 cpu=0 timer_interrupt_entry'
	echo '6030 cpu=0 timer_interrupt_exit'
	echo '7000 cpu=0 ipi_entry reason=0xffffa000'
	echo '7020 cpu=0 ipi_exit reason=0xffffa000'
	switch 8000 0 shell:5 1 idle
} | make_all work

run_all work report -k all --csv
expect_columns class,name,num,count,total_ns,self_ns,max_start_ns <<'END'
softirq,TIMER,1,1,1000,300,3000
softirq,TASKLET,6,1,950,150,5000
tasklet,rx_tasklet,,1,800,750,5100
timer,watchdog,,1,700,500,3100
vector,local_timer,236,1,600,200,2000
hrtimer,tick,,1,400,400,2100
nmi,perf_nmi,,1,200,200,3300
irq,eth0,24,1,50,50,5200
vector,timer_interrupt,,1,30,30,6000
vector,Rescheduling interrupts,,1,20,20,7000
END
run_all work report --csv
expect_columns name <<'END'
TIMER
TASKLET
eth0
END
run_all work report -k all
for label in '(tl)rx_tasklet ' '(t)watchdog ' '(v)local_timer:236 ' '(h)tick ' '(n)perf_nmi '; do
	expect_in stdout "$label"
done
run_all work latency -k hrtimer --csv
expect_columns name,max_ns,max_start_ns <<'END'
tick,300,1800
END
run 1 latency -k tasklet work.dat

# They count in the timeline whatever -k says.
run_all work top --per-cpu --csv
expect_columns covered_ns,task_ns,irq_ns,softirq_ns <<'END'
7000,4400,900,1700
END
run_all work hist -k nmi,tasklet --csv
expect_columns name,max_ns <<'END'
rx_tasklet,800
perf_nmi,200
END
run_all work explain -n TIMER --chain --csv
expect_columns time_ns,step,name <<'END'
1800,expire,tick
2000,run,local_timer
2100,run,tick
2150,raise,TIMER
3000,run,TIMER
END

run_all work timehist -k all --min 800ns --csv
expect_columns name,runtime_ns,delay_ns <<'END'
TIMER,1000,850
rx_tasklet,800,
TASKLET,950,
END
printf '%s\n' '1000 cpu=0 softirq_raise vec=3' '9000 cpu=0 softirq_entry vec=3' \
	'9100 cpu=0 softirq_exit vec=3' | make_all late
run_all late timehist --min 8us --csv
expect_columns name <<'END'
NET_RX
END
run_all late timehist --min 8.001us --csv
expect_columns name </dev/null
run 2 timehist --min 800 work.dat
