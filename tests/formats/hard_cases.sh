#!/bin/sh
# Inputs that other trace readers have got wrong. Those about layouts are in layouts.sh.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# each NAME SQL ROW...: the same rows from NAME.data and NAME.dat.
each() {
	each_name=$1
	shift
	expect_rows "$each_name.data" "$@"
	expect_rows "$each_name.dat" "$@"
}

# State letters come from each file's own format.
switches() {
	for state; do
		echo "$((1000 + state)) cpu=0 sched_switch prev_pid=7 prev_state=$state next_pid=7"
	done
}
switch_format() {
	format sched_switch 300 "$@" 'char prev_comm[16];12;16;1' 'pid_t prev_pid;28;4;1' \
		'int prev_prio;32;4;1' 'long prev_state;40;8;1' 'char next_comm[16];48;16;1' \
		'pid_t next_pid;64;4;1' 'int next_prio;68;4;1'
}
states="SELECT group_concat(prev_state, ' ') FROM switches"
switches 0 1 2 4 8 16 32 64 128 256 | make_both new
each new "$states" 'R S D T t X Z P I R+'
print_format='"%s%s", REC->prev_state & (2048-1) ? __print_flags(REC->prev_state & (2048-1), "|",'
print_format="$print_format"' { 1, "S"} , { 2, "D" }, { 4, "T" }, { 8, "t" }, { 16, "Z" },'
print_format="$print_format"' { 32, "X" }, { 64, "x" }, { 128, "K" }, { 256, "W" }, { 512, "P" },'
print_format="$print_format"' { 1024, "N" }) : "R", REC->prev_state & 2048 ? "+" : ""'
switch_format >old.format
{ echo 'format sched old.format' && switches 0 1 2 4 8 16 32 64 128 256 512 1026 2048; } | make_both old
each old "$states" 'R S D T t Z X x K W P D|N R+'

# A real-time kernel has two more common fields, so that the first name starts at offset 12.
switch_format 'unsigned char common_migrate_disable;8;1;0' \
	'unsigned char common_preempt_lazy_count;9;1;0' >rt.format
make_both rt <<'END'
format sched rt.format
1000 cpu=0 sched_switch prev_comm=irq/24-eth0 prev_pid=7 prev_state=1 next_comm=cyclictest next_pid=8
END
each rt 'SELECT prev_comm, prev_tid, prev_state, next_comm, next_tid FROM switches' \
	irq/24-eth0,7,S,cyclictest,8
cat >rt.txt <<'END'
 a-7 [000] d..h1.1  1.000100: irq_handler_entry: irq=24 name=eth0
 a-7 [000] dNLh1.12 1.000300: irq_handler_exit: irq=24 ret=handled
END
expect_rows rt.txt 'SELECT name, runtime_ns, tid FROM kwork' eth0,200000,7
expect_rows rt.txt 'SELECT common_flags FROM ev_irq_handler_exit' 13

# Names with spaces and syntax in them, and a task that the saved list does not name.
make_both names <<'END'
comm 1 "Web Content"
comm 2 "a-1 [002]"
comm 3 "x pid=7"
comm 4 "a,\"b"
comm 5 "<...>"
1000 cpu=0 sched_switch prev_comm="Web Content" prev_pid=1 next_comm="a-1 [002]" next_pid=2
2000 cpu=1 tid=3 softirq_raise vec=1
3000 cpu=2 tid=4 softirq_raise vec=1
4000 cpu=3 sched_switch prev_comm=real prev_pid=5 next_comm="x pid=7" next_pid=6
END
cat >names.txt <<'END'
Web Content-1 [000] 1.1: sched_switch: prev_comm=Web Content prev_pid=1 prev_prio=0 prev_state=S ==> next_comm=a-1 [002] next_pid=2 next_prio=0
  a-1 [002]-2 [000] 1.2: sched_wakeup: comm=x pid=7 pid=3 prio=0 target_cpu=001
       a,"b-4 [002] 1.3: softirq_raise: vec=1 [action=TIMER]
      <...>-5 [003] 1.4: sched_switch: real:5 [0] S ==> x pid=7:6 [0]
END
for file in names.data names.dat names.txt; do
	expect_rows "$file" 'SELECT tid, comm FROM tasks WHERE tid > 0 ORDER BY 1' '1,Web Content' \
		'2,a-1 [002]' '3,x pid=7' '4,"a,""b"' 5,real '6,x pid=7'
done

# A thread's last switch follows its exit, and its tid is then used again.
make_both reuse <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_comm=old next_pid=500
1500 cpu=0 sched_process_exit comm=old pid=500
2000 cpu=0 sched_switch prev_comm=old prev_pid=500 prev_state=16 next_comm=sh next_pid=9
3000 cpu=0 sched_process_fork parent_comm=sh parent_pid=9 child_comm=new child_pid=500
4000 cpu=0 sched_switch prev_comm=sh prev_pid=9 prev_state=1 next_comm=new next_pid=500
4300 cpu=0 sched_switch prev_comm=new prev_pid=500 prev_state=1 next_pid=0
END
each reuse "SELECT t.comm, sum(duration_ns) FROM tasks AS t LEFT JOIN timeline ON task = t.id
	WHERE t.tid = 500 GROUP BY t.id" old,1000 new,300

# CPU 1's buffer wrapped, and task 7 went there unseen.
make_both overrun <<'END'
1 cpu=0 sched_switch prev_pid=0 next_pid=7
1000000001 cpu=0 sched_switch prev_pid=7 next_pid=0
9000000000 cpu=1 lost count=99
9000000000 cpu=1 sched_switch prev_pid=7 prev_state=1 next_pid=0
10000000000 cpu=0 softirq_raise vec=1
10000000000 cpu=1 softirq_raise vec=1
END
each overrun 'SELECT * FROM cpus' 0,1,10000000000 1,9000000000,10000000000
each overrun 'SELECT sum(duration_ns) FROM timeline WHERE tid = 7' 1000000000

# Nothing pairs across a loss, and the loss outlives a cut, an import and a conversion.
make_both loss <<'END'
1000 cpu=0 irq_handler_entry irq=24 name=eth0
1000001000 cpu=0 lost count=5
1000001000 cpu=0 irq_handler_exit irq=24 ret=1
END
cat >loss.txt <<'END'
a-7 [000] 0.000001: irq_handler_entry: irq=24 name=eth0
CPU:0 [5 EVENTS DROPPED]
a-7 [000] 1.000001: irq_handler_exit: irq=24 ret=handled
END
run_ok import loss.dat -o loss.db
run_ok convert loss.dat -o converted.data
run_ok convert loss.data -o converted.dat
for file in loss.data loss.dat loss.txt loss.db converted.data converted.dat; do
	expect_rows "$file" 'SELECT count(*), count(runtime_ns) FROM kwork' 2,0
	rows "$file" 'SELECT start_ns, end_ns, lost FROM gaps' --time 0.5,
	echo 1000,1000001000,5 | expect_stdout
done

# Two idle CPUs share tid 0. One irq has two handlers. An irq wakes a task.
make_both pairs <<'END'
1000 cpu=0 softirq_entry vec=3
1100 cpu=1 softirq_entry vec=3
1200 cpu=0 irq_handler_entry irq=9 name=acpi
1210 cpu=1 irq_handler_entry irq=9 name=acpi
1250 cpu=0 irq_handler_exit irq=9 ret=0
1260 cpu=0 irq_handler_entry irq=9 name=smbus
1280 cpu=1 irq_handler_exit irq=9 ret=0
1290 cpu=0 irq_handler_exit irq=9 ret=1
1300 cpu=0 softirq_exit vec=3
1700 cpu=1 softirq_exit vec=3
END
each pairs 'SELECT cpu, name, runtime_ns, handled FROM kwork ORDER BY 1, 2' \
	0,NET_RX,300, 0,acpi,50,0 0,smbus,30,1 1,NET_RX,600, 1,acpi,70,0

make_both waker <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_comm=A next_pid=7
1100 cpu=0 flags=9 irq_handler_entry irq=24 name=eth0
1150 cpu=0 flags=9 sched_waking comm=B pid=8
1160 cpu=0 flags=9 sched_wakeup comm=B pid=8
1200 cpu=0 flags=9 irq_handler_exit irq=24 ret=1
1300 cpu=0 sched_switch prev_comm=A prev_pid=7 prev_state=1 next_comm=B next_pid=8
END
each waker 'SELECT s.class, s.name FROM wait_facts JOIN sources AS s ON s.id = waker_source' irq,eth0

make_both raises <<'END'
1000 cpu=0 softirq_raise vec=3
1100 cpu=0 softirq_raise vec=3
1300 cpu=0 softirq_entry vec=3
1350 cpu=0 softirq_raise vec=3
1400 cpu=0 softirq_exit vec=3
1500 cpu=0 softirq_entry vec=3
END
each raises 'SELECT end_ns, delay_ns FROM delays ORDER BY 1' 1300,300 1500,150

# Strings of every kind, a marker, and both forms of trace_printk().
print_format=
format strings 301 'char fixed[4];8;4;1' '__data_loc char[] dynamic;12;4;1' \
	'const char * pointer;16;8;0' >strings.format
format bputs 7 'unsigned long ip;8;8;0' 'const char * str;16;8;0' >bputs.format
format bprint 6 'unsigned long ip;8;8;0' 'const char * fmt;16;8;0' 'u32 buf[3];24;12;0' >bprint.format
make_both strings <<'END'
format custom strings.format
format ftrace bputs.format
format ftrace bprint.format
symbol 0x1000 poll_queue
symbol 0x2000 _etext
printk 0x5000 "constant"
printk 0x6000 "%d left in %pS\\n"
1000 cpu=0 strings fixed=full dynamic="any length" pointer=0x5000
2000 cpu=0 strings fixed=a pointer=0x5008
3000 cpu=0 print buf="frame 1\n"
4000 cpu=0 bputs str=0x5000
5000 cpu=0 bprint fmt=0x6000 buf=-2,0x1010,0
END
each strings 'SELECT fixed, dynamic, pointer FROM ev_strings' 'full,any length,constant' a,,20488
each strings 'SELECT buf FROM ev_print UNION ALL SELECT buf FROM ev_bputs
	UNION ALL SELECT buf FROM ev_bprint' 'frame 1' constant '-2 left in poll_queue+0x10'

# Calls and irqs that either end of the trace cuts.
make_both open <<'END'
1000 cpu=0 hcall_exit opcode=4
2000 cpu=0 hcall_entry opcode=4
2500 cpu=0 hcall_exit opcode=4
3000 cpu=0 irq_handler_entry irq=24 name=eth0
3100 cpu=0 hcall_entry opcode=4
END
each open 'SELECT sum(count), min(min_ns), sum(total_ns), sum(incomplete) FROM hcall_totals' 1,500,500,2
each open 'SELECT name, start_ns, end_ns FROM kwork' eth0,3000,
