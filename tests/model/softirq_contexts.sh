#!/bin/sh
# Softirqs where a plain kernel has none: preempted on PREEMPT_RT, and inside an IPI on older Arm.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# An irq's thread preempts ksoftirqd inside a timer, and serves the same vector.
{
	for function in 1:slow 2:quick 3:end; do
		echo "symbol 0xffff${function%:*}000 ${function#*:}"
	done
	switch 1000 0 idle 0 ksoftirqd:15
	echo '1050 cpu=0 softirq_raise vec=1'
	echo '1100 cpu=0 softirq_entry vec=1'
	echo '1200 cpu=0 timer_expire_entry timer=1 function=0xffff1000'
	echo '1900 cpu=0 softirq_raise vec=1'
	switch 2000 0 ksoftirqd:15 0 irq/24:80:49
	echo '2100 cpu=0 softirq_entry vec=1'
	echo '2110 cpu=0 timer_expire_entry timer=2 function=0xffff2000'
	echo '2140 cpu=0 timer_expire_exit timer=2'
	echo '2150 cpu=0 softirq_exit vec=1'
	switch 3000 0 irq/24:80:49 1 ksoftirqd:15
	echo '5000 cpu=0 timer_expire_exit timer=1'
	echo '5100 cpu=0 softirq_exit vec=1'
	switch 6000 0 ksoftirqd:15 1 idle
} | make_all preempted
run_all preempted sql --csv 'SELECT * FROM kwork ORDER BY id'
expect_columns name,tid,runtime_ns,self_ns,delay_ns <<'END'
quick,80,30,30,
TIMER,80,50,20,200
slow,15,3800,2800,
TIMER,15,4000,200,50
END

# The older run may end first, and an exit with no entry must not end another task's run.
{
	switch 1000 0 idle 0 a:10
	echo '1100 cpu=0 softirq_entry vec=3'
	switch 2000 0 a:10 0 c:12
	echo '2050 cpu=0 softirq_exit vec=3'
	switch 2080 0 c:12 1 b:11
	echo '2100 cpu=0 softirq_entry vec=3'
	switch 3000 0 b:11 2 a:10
	echo '3100 cpu=0 softirq_exit vec=3'
	switch 4000 0 a:10 1 b:11
	echo '4500 cpu=0 softirq_exit vec=3'
} | make_all crossed
run_all crossed sql --csv 'SELECT * FROM kwork ORDER BY id'
expect_columns tid,start_ns,end_ns,self_ns <<'END'
12,,2050,
10,1100,3100,1000
11,2100,4500,1400
END

{
	echo 'printk 0xffffa000 "Function call interrupts"'
	switch 1000 0 a:10 1 idle
	echo '1100 cpu=0 ipi_entry reason=0xffffa000'
	echo '1104 cpu=0 softirq_entry vec=6'
	echo '1200 cpu=0 tasklet_entry tasklet=3 func=0xffff3000'
	irq 1300 1310 0 24 eth0
	echo '1800 cpu=0 tasklet_exit tasklet=3 func=0xffff3000'
	echo '1904 cpu=0 softirq_exit vec=6'
	echo '1906 cpu=0 ipi_exit reason=0xffffa000'
	switch 2000 0 idle 0 a:10
} | make_all ipi
run_all ipi top --per-cpu --csv
echo 16,790 | expect_columns irq_ns,softirq_ns
run_all ipi report -k vector --csv
echo 806,6 | expect_columns total_ns,self_ns

# No kernel has such a vector. Its run counts, and its raise is not taken for another's.
make_all odd <<'END'
100 cpu=0 softirq_raise vec=35
200 cpu=1 softirq_entry vec=3
210 cpu=1 softirq_exit vec=3
300 cpu=0 softirq_entry vec=35
320 cpu=0 softirq_exit vec=35
END
run_all odd timehist --csv
printf '%s\n' 3,10, 35,20, | expect_columns num,runtime_ns,delay_ns

# A softirq that runs inside an IPI can be interrupted by the same IPI.
make_both same_ipi <<'END'
printk 0xffffa000 "Function call interrupts"
100 cpu=0 ipi_entry reason=0xffffa000
110 cpu=0 softirq_entry vec=3
200 cpu=0 ipi_entry reason=0xffffa000
230 cpu=0 ipi_exit reason=0xffffa000
900 cpu=0 softirq_exit vec=3
910 cpu=0 ipi_exit reason=0xffffa000
END
expect_on 'same_ipi.data same_ipi.dat' sql --csv 'SELECT runtime_ns, self_ns FROM kwork ORDER BY start_ns' <<'END'
runtime_ns,self_ns
810,20
790,760
30,30
END
