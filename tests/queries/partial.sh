#!/bin/sh
# No report gives a figure of part of a recording as if it were that of the whole.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# switch TIME CPU FROM STATE TO
switch() {
	echo "$1 cpu=$2 tid=$3 sched_switch prev_comm=t$3 prev_pid=$3 prev_state=$4 next_comm=t$5 next_pid=$5"
}

# wake TIME CPU WAKER TID TARGET
wake() {
	echo "$1 cpu=$2 tid=$3 sched_waking comm=t$4 pid=$4 target_cpu=$5"
}

# verdict STATUS LIMIT TRACE
verdict() {
	echo "$2" >budget
	run "$1" check budget "$3"
}

# Task 7 waits 1 us for CPU 0, and later 50 us for CPU 1.
{
	switch 1000 0 0 0 5
	switch 1000 1 0 0 6
	wake 2000 0 5 7 0
	switch 3000 0 5 0 7
	switch 4000 0 7 1 5
	wake 10000 0 5 7 1
	switch 60000 1 6 0 7
	switch 70000 1 7 1 6
	switch 80000 0 5 1 0
} >script
make_trace whole.dat --cpus 2 <script
{ echo 'cover cpus=0' && grep ' cpu=0' script; } | make_trace cpu0.dat --cpus 2
verdict 3 'wakeup t7 delay max < 10us' whole.dat
for limit in 'max < 10us' 'count < 2' 'rate < 1/s'; do
	verdict 1 "wakeup t7 delay $limit" cpu0.dat
	expect_in stdout 'has 1 of its waits with no length'
done
expect_in stderr 'their ends were not recorded'
verdict 3 'wakeup t7 delay max < 1us' cpu0.dat
run_ok diff -k wakeup --csv whole.dat cpu0.dat
expect_in stdout 'wakeup,t7,delay,both,2,1,25316.456,,'
expect_in stderr 'A has 0,1 and B has 0'
run_ok diff -k wakeup -C 0 whole.dat cpu0.dat
expect_not_in stderr 'different CPUs'

# Task 7 leaves CPU 0 and is next seen on CPU 1. When it moved there is unknown, so task 8 is not to blame.
{
	echo 'cover tasks=some tids=7,8'
	switch 1000 0 0 0 7
	switch 1000 1 0 0 8
	switch 2000 0 7 0 99
	switch 9000 1 8 1 7
	switch 9500 1 7 1 0
} | make_trace tasks.dat --cpus 2
run_ok explain -t 7 --csv tasks.dat
expect_in stdout '1,7,2000,7000,unknown,unknown,7000,'
run_ok top tasks.dat
expect_not_in stdout %Cpu
run_ok top --per-cpu --csv tasks.dat
expect_in stdout '1,8500,8500,,0,0,'
run_ok convert --to perfetto -o - tasks.dat
expect_in stdout '"name":"unknown","pid":1,"tid":100007,"ts":2.000,'

# Of the two stays of task 7, only the start of the second is seen.
{
	echo 'cover tasks=some tids=7,8'
	switch 1000 0 7 0 99
	switch 5000 0 7 0 8
	switch 6000 0 8 1 7
	switch 6500 0 7 1 0
} | make_trace outs.data
run_ok sched-timehist -S -t 7 --csv outs.data
[ "$(cut -d, -f8,9 stdout | tail -n 1)" = ,500 ] || fail "a sum of some stays is shown: $(cat stdout)"
run_ok sched-latency -t 7 --csv outs.data
expect_in stdout '7,t7,,1,1000,'
expect_in stderr 'most waits and stays are missing'
verdict 1 'task t7 runtime total < 1us' outs.data

# A task is woken for a CPU that is still offline.
cat >offline.txt <<'END'
# tracer: nop
  a-5 [000] d..2. 1.000000: sched_switch: prev_comm=b prev_pid=4 prev_prio=120 prev_state=S ==> next_comm=a next_pid=5 next_prio=120
  <idle>-0 [001] d..2. 1.000000: sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=cpuhp/1 next_pid=21 next_prio=120
  cpuhp/1-21 [001] d..2. 1.000010: sched_switch: prev_comm=cpuhp/1 prev_pid=21 prev_prio=120 prev_state=P ==> next_comm=swapper/1 next_pid=0 next_prio=120
  a-5 [000] d..2. 1.000020: sched_waking: comm=cpuhp/1 pid=21 prio=120 target_cpu=001
  <idle>-0 [001] d..2. 1.000090: sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=cpuhp/1 next_pid=21 next_prio=120
END
run_ok explain -t 21 offline.txt
expect_in stdout 'unknown (the CPU was offline)'
