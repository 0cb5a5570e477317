#!/bin/sh
# Context switches from each of their three sources, and states in an old kernel's letters.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_trace records.data <<'END'
comm 7 "a"
comm 8 "b"
1000 cpu=0 tid=0 switch_out other=7
1001 cpu=0 tid=7 switch_in other=0
2000 cpu=0 tid=7 switch_out other=8 preempted
2001 cpu=0 tid=8 switch_in other=7
2500 cpu=0 tid=8 switch_out other=7
2501 cpu=0 tid=7 switch_in other=8
4000 cpu=0 tid=7 switch_out other=0
4001 cpu=0 tid=0 cpu-clock
END
run_ok import records.data -o records.db
expect_on 'records.data records.db' switches --csv <<'END'
time_ns,cpu,prev_tid,prev_comm,prev_state,next_tid,next_comm,prev_prio,next_prio
1000,0,0,swapper/0,,7,a,,
2000,0,7,a,R,8,b,,
2500,0,8,b,,7,a,,
4000,0,7,a,,0,swapper/0,,
END
expect_on 'records.data records.db' sched-timehist -S -t 7 --csv <<'END'
tid,pid,comm,switches,voluntary,involuntary,migrations,run_ns,max_run_ns,delay_ns,max_delay_ns,wait_ns,max_wait_ns
7,7,a,2,1,1,0,2500,1500,500,500,500,500
END
expect_in stderr 'only delays after a preemption are known'

# After its exit a task comes back with no tid, so its wait does not last to the end of the trace.
make_trace exiting.data <<'END'
1000 cpu=0 tid=0 switch_out other=7
1001 cpu=0 tid=7 switch_in other=0
1500 cpu=0 tid=7 exit
2000 cpu=0 tid=7 switch_out other=8 preempted
2001 cpu=0 tid=8 switch_in other=7
9000 cpu=0 tid=8 switch_out other=0
END
expect_on exiting.data sql --csv 'SELECT state, start_ns, end_ns FROM task_states WHERE tid = 7' <<'END'
state,start_ns,end_ns
running,1000,2000
END

# A sample tells only who left, and when.
make_trace samples.data <<'END'
comm 7 "gpio"
1000 cpu=0 tid=7 context-switches
2000 cpu=1 tid=7 period=3 context-switches
END
run_ok import samples.data -o samples.db
expect_on 'samples.data samples.db' switches --csv -n gpio <<'END'
time_ns,cpu,prev_tid,prev_comm,prev_state,next_tid,next_comm,prev_prio,next_prio
1000,0,7,gpio,,,,,
2000,1,7,gpio,,,,,
END
expect_in stderr '2 context switches fell between samples'
run 1 sched-latency samples.data
expect_in stderr 'do not show when a task gets a CPU'
run 1 top samples.data
expect_in stderr 'kwork-record -k sched'

# With all three in one file, a switch counts once.
make_trace all.data <<'END'
1000 cpu=0 tid=7 context-switches
1001 cpu=0 sched_switch prev_pid=7 prev_comm=a prev_state=1 next_pid=8 next_comm=b
1002 cpu=0 tid=7 switch_out other=8
1003 cpu=0 tid=8 switch_in other=7
END
expect_on all.data switches --csv <<'END'
time_ns,cpu,prev_tid,prev_comm,prev_state,next_tid,next_comm,prev_prio,next_prio
1001,0,7,a,S,8,b,0,0
END

echo '1000 cpu=0 softirq_entry vec=1' | make_trace none.dat
for command in switches sched-timehist sched-latency; do
	run 1 "$command" none.dat
	expect_in stderr 'no sched:sched_switch events'
done

# Up to Linux 4.13 bits combine, and preemption is a higher bit than today's.
sed 's/^ /\t/; s/; /;\t/g' >old.format <<'END'
name: sched_switch
ID: 60
format:
 field:unsigned short common_type; offset:0; size:2; signed:0;
 field:int common_pid; offset:4; size:4; signed:1;

 field:pid_t prev_pid; offset:8; size:4; signed:1;
 field:pid_t next_pid; offset:12; size:4; signed:1;
 field:long prev_state; offset:16; size:8; signed:1;

print fmt: "%s%s", REC->prev_state & (2048-1) ? __print_flags(REC->prev_state & (2048-1), "|", { 1, "S"} , { 2, "D" }, { 128, "K" }, { 256, "W" }, { 1024, "N" }) : "R", REC->prev_state & 2048 ? "+" : ""
END
make_both old <<'END'
format sched old.format
1000 cpu=0 sched_switch prev_pid=7 prev_state=130 next_pid=8
2000 cpu=0 sched_switch prev_pid=8 prev_state=2048 next_pid=9
3000 cpu=0 sched_switch prev_pid=9 prev_state=256 next_pid=8
END
expect_on 'old.data old.dat' switches --csv <<'END'
time_ns,cpu,prev_tid,prev_comm,prev_state,next_tid,next_comm,prev_prio,next_prio
1000,0,7,,D|K,8,,,
2000,0,8,,R+,9,,,
3000,0,9,,W,8,,,
END

# Two ranges of kernels record other values than their format says. Each of these is the state D.
for kernel in 4.14.10:2 4.14.80:4 4.15.3:4 4.19.8:4 4.14.150:2 4.18.0-553:2 4.19.9:2; do
	printf 'feature 4 "%s"\n1000 cpu=0 sched_switch prev_pid=7 prev_state=%s\n' "${kernel%:*}" "${kernel#*:}" >script
	make_trace release.data <script
	expect_on release.data sql --csv 'SELECT prev_state FROM switches' <<'END'
prev_state
D
END
done

# If the release does not tell, a state that cannot be true does. A later kernel is taken at its word.
while read -r release comm tid first second want; do
	file=release.data
	[ "$release" != none ] || file=release.dat
	{
		[ "$release" = none ] || echo "feature 4 \"$release\""
		echo "1000 cpu=0 sched_switch prev_comm=$comm prev_pid=$tid prev_state=$first next_pid=7"
		echo "2000 cpu=0 sched_switch prev_pid=7 prev_state=$second"
	} | make_trace $file
	run_ok sql --csv "SELECT group_concat(prev_state, '') AS states FROM switches" $file
	printf 'states\n%s\n' "$want" | expect_stdout
done <<'END'
none swapper/0 0 1 2 RS
4.15.0-20 swapper/0 0 1 4 RD
none kworker/0:1 9 8 3 IT
none debuggee 9 8 2 tD
6.1.0 swapper/0 0 1 2 SD
END
