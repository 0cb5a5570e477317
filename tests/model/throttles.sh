#!/bin/sh
# A task counts as throttled only if its CPU passes it over and the right timer fires at the right moment.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

ms=000000
quota=0x1000 rt=0x2000 server=0x3000 tick=0x4000

# fire TIME CPU FUNCTION
fire() {
	echo "$1 cpu=$2 hrtimer_expire_entry hrtimer=$3 function=$3"
	echo "$(($1 + 10)) cpu=$2 hrtimer_expire_exit hrtimer=$3"
}

# expect_throttles [ROW]...: the scene on stdin has these rows of comm, start and end in ms, and cause.
expect_throttles() {
	{
		echo "symbol $quota sched_cfs_period_timer"
		echo "symbol $rt sched_rt_period_timer"
		echo "symbol $server dl_task_timer"
		echo "symbol $tick tick_sched_timer"
		echo 'enable sched_migrate_task'
		cat
	} | make_trace scene.dat
	run_ok sql --csv 'SELECT comm, time_ns / 1000000 AS start, (time_ns + duration_ns) / 1000000 AS end, cause
		FROM _throttles JOIN tasks AS t ON t.id = task ORDER BY 2, 1' scene.dat
	printf '%s\n' comm,start,end,cause "$@" | expect_stdout
}

# held_by HOLDER TIMER FIRING: `a` leaves runnable at 10 ms, and is back at 101 ms.
held_by() {
	switch 1$ms 0 idle 0 a:1
	switch 10$ms 0 a:1 0 "$1"
	fire "$3$ms" 1 "$2"
	switch 101$ms 0 "$1" 0 a:1
}

held_by idle $quota 100 | expect_throttles 'a,10,100,cgroup quota'
held_by neighbour:2 $quota 100 | expect_throttles 'a,10,100,cgroup quota'
# The timer is another, or is another cgroup's, or the holder has the right to come first.
held_by idle $tick 100 | expect_throttles
held_by idle $rt 100 | expect_throttles
held_by idle $quota 60 | expect_throttles
held_by urgent:2:100 $quota 100 | expect_throttles
held_by hog:2:50 $quota 100 | expect_throttles

# A long queue, in which each has a short turn, is no sign.
{
	switch 1$ms 0 idle 0 t1:1
	for n in $(seq 30); do switch $((n * 3))$ms 0 "t$n:$n" 0 "t$((n + 1)):$((n + 1))"; done
	fire 92$ms 0 $quota
	switch 93$ms 0 t31:31 0 t1:1
} | expect_throttles

# Two threads are let go together. The second goes on waiting, and is then moved to another CPU.
{
	switch 1$ms 0 idle 0 a:1
	switch 10$ms 0 a:1 0 idle
	wake 30$ms 1 b:2 0
	fire 100$ms 0 $quota
	switch 101$ms 0 idle 0 a:1
	echo "120$ms cpu=1 sched_migrate_task comm=b pid=2 orig_cpu=0 dest_cpu=1"
	switch 121$ms 1 idle 0 b:2
} | expect_throttles 'a,10,100,cgroup quota' 'b,30,100,cgroup quota'

# CPU 1 idles while the task waits for the busy CPU 0, which is imbalance.
{
	switch 1$ms 0 idle 0 a:1
	switch 1$ms 1 idle 0 c:3
	switch 10$ms 0 a:1 0 hog:2:50
	switch 20$ms 1 c:3 1 idle
	fire 99$ms 0 $quota
	echo "100$ms cpu=1 sched_migrate_task comm=a pid=1 orig_cpu=0 dest_cpu=1"
	switch 101$ms 1 idle 0 a:1
} | expect_throttles

# ousted BEFORE AFTER: real-time tasks make way from 950 to 1000 ms, between those two timers.
ousted() {
	switch 1$ms 0 idle 0 low:1:60
	switch 2$ms 0 low:1:60 0 high:2:50
	fire 949$ms 0 "$1"
	switch 950$ms 0 high:2:50 0 fair:3
	fire 999$ms 0 "$2"
	switch 1000$ms 0 fair:3 0 high:2:50
	switch 1200$ms 0 high:2:50 1 low:1:60
}

ousted $tick $rt | expect_throttles 'high,950,1000,RT throttling' 'low,950,1000,RT throttling'
ousted $server $tick | expect_throttles 'high,950,1000,fair server' 'low,950,1000,fair server'
ousted $rt $server | expect_throttles

# Nothing is known of a wait that a gap cuts.
{
	switch 1$ms 0 idle 0 a:1
	switch 10$ms 0 a:1 0 idle
	echo "50$ms cpu=0 lost"
	fire 100$ms 0 $quota
	switch 101$ms 0 idle 0 a:1
} | expect_throttles

# served LINE...: the fair server ousts `high` at 950 ms. Those lines follow, and much later `other` is slow to wake.
served() {
	switch 1$ms 0 idle 0 high:2:50
	switch 1$ms 1 idle 0 c:4
	fire 949$ms 0 $server
	switch 950$ms 0 high:2:50 0 fair:3
	printf '%s\n' "$@"
	wake 5000$ms 0 other:5:50 0
	fire 5001$ms 1 $rt
	switch 5002$ms 0 fair:3 0 other:5:50
}

# That wait is not throttled once `high` has left the queue, whether its move was recorded or not, or may have.
elsewhere=$(switch 961$ms 1 c:4 1 high:2:50)
served "960$ms cpu=1 sched_migrate_task comm=high pid=2 orig_cpu=0 dest_cpu=1" "$elsewhere" |
	expect_throttles 'high,950,960,fair server'
served "$elsewhere" | expect_throttles
served "960$ms cpu=0 lost" | expect_throttles
