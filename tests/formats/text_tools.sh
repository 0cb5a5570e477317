#!/bin/sh
# Text as the tools print it under their options, and as each kernel prints its events.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

runs='SELECT name, runtime_ns FROM kwork WHERE runtime_ns ORDER BY start_ns'
gaps='SELECT cpu, start_ns, end_ns, lost, cause FROM gaps ORDER BY 1, 2'

# expect_irq ENTRY_HEAD EXIT_HEAD [PREFIX [SUFFIX]]: two lines are one irq of 30 us in task 7.
expect_irq() {
	printf '%s %sirq_handler_entry: irq=24 name=eth0%s\n%s %sirq_handler_exit: irq=24 ret=handled%s\n' \
		"$1" "${3:-}" "${4:-}" "$2" "${3:-}" "${4:-}" >irq.txt
	expect_rows irq.txt 'SELECT cpu, tid, name, runtime_ns, handled FROM kwork' 3,7,eth0,30000,1
	expect_quiet
}

# trace-cmd report --ts-diff, then with -t and -l, then -R without and with -l, then --align-ts.
expect_irq 'a-7 [003] 1.000000:        ' 'a-7 [003] 1.000030: (+30)  '
expect_irq 'a-7   3d.h1. 1.000000000:  ' 'a-7   3d.h1. 1.000030000: (+30000)'
expect_irq 'a-7   [003]-0x9  1.000000:' 'a-7   [003]-0x9  1.000030:'
expect_rows irq.txt 'SELECT common_flags FROM ev_irq_handler_exit' 9
expect_irq 'a-7     3-0x9  1.000000:' 'a-7     3-0x9  1.000030:'
expect_irq 'a-7 [003] d.h1. 0.000000:' 'a-7 [003] d.h1. 0.000030:'

# Linux 4.13 has the tgid after the CPU, with or without the flags.
expect_irq 'a-7 [003] (-----) d.h2 1.000000:' 'a-7 [003] (    5) d.h2 1.000030:'
expect_rows irq.txt 'SELECT pid FROM tasks WHERE tid = 7' 5
expect_irq 'a-7 [003] (    5) 1.000000:' 'a-7 [003] (    5) 1.000030:'

# perf script -F -comm, +misc and +period, and then a frame on the event's own line.
expect_irq '7 [003] 1.000000:' '7 [003] 1.000030:' irq:
expect_irq 'a 7 [003] K     1.000000:    1' 'a 7 [003] K     1.000030:    1' irq:
for frame in ' ffffffff81000110' '         c0100110 do_irq+0x10' ' ffffffff81000110 do_irq ([kernel.kallsyms])'; do
	expect_irq 'a 7 [003] 1.000000:' 'a 7 [003] 1.000030:' irq: "$frame"
done
expect_rows irq.txt 'SELECT DISTINCT symbol FROM stacks' do_irq

# expect_refusal FILE TEXT
expect_refusal() {
	run 1 report "$1"
	expect_in stderr "$2"
}

# What perf script hides is named.
perf=$here/text/perf_script.txt
sed -E 's/ \[00.\]//' "$perf" >columns.txt
expect_refusal columns.txt 'perf script -F +cpu'
sed -E 's| +[0-9]/[0-9] | |; s/^Web Content/web-1/' "$perf" >columns.txt
expect_refusal columns.txt 'no tid column'
sed -E 's/10\.000[0-9]+://' "$perf" >columns.txt
expect_refusal columns.txt 'no time column'
sed -E 's/ [a-z]+:[a-z_]+: / /' "$perf" >columns.txt
expect_refusal columns.txt 'no event column'
sed -E 's/( [a-z]+:[a-z_]+:) .*/\1/' "$perf" >columns.txt
run_ok events columns.txt
expect_in stderr 'no trace column'
for step in 000 120 010 300 020 050; do
	echo "a 7 [000] 0.000$step: irq:softirq_raise: vec=1 [action=TIMER]"
done >steps.txt
expect_refusal steps.txt --deltatime

# One task is on one CPU at a time, so its own events pair without the column.
printf 'a 7 1.0000%s: irq:softirq_%s: vec=3 [action=NET_RX]\n' 00 entry 30 exit >one.txt
expect_rows one.txt "$runs" NET_RX,30000
sed '2s/a 7/b 8/' one.txt >two.txt
expect_refusal two.txt 'line 2: softirq_exit has no cpu column'
# Work items pair by task.
printf '%s 1.0000%s: workqueue:workqueue_execute_%s: work struct 0x%s: function %s\n' \
	'a 7' 00 start 10 f 'b 8' 10 start 20 g 'a 7' 30 end 10 f 'b 8' 90 end 20 g >work.txt
expect_rows work.txt "$runs" f,30000 g,80000

# perf script --show-switch-events, --show-task-events and the like.
cat >records.txt <<'END'
swapper  0 [000] 0.000000: PERF_RECORD_MMAP2 -1/0: [0xffffffffb8800000(0x2558b00) @ 0 00:00 0 0]: ---p [kernel.kallsyms]_text
    a:b  0 [000] 0.000000: PERF_RECORD_COMM: a:b:5/9
swapper  0 [001] 1.000000: PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid:     7/7
     sh  7 [001] 1.000000: PERF_RECORD_SWITCH_CPU_WIDE IN           prev pid/tid:     0/0
     sh  7 [001] 1.000100: PERF_RECORD_FORK(7:8):(7:7)
PERF_RECORD_FINISHED_ROUND
     ls  7 [001] 1.000200: PERF_RECORD_COMM exec: ls:7/7
     ls  7 [001] 1.000300: PERF_RECORD_EXIT(7:7):(1:1)
     ls  7 [001] 1.000400: PERF_RECORD_SWITCH_CPU_WIDE OUT          next pid/tid:     5/9
    a:b  9 [001] 1.000400: PERF_RECORD_SWITCH_CPU_WIDE IN           prev pid/tid:     7/7
    a:b  9 [001] 1.000500: PERF_RECORD_LOST lost 12
END
expect_rows records.txt 'SELECT time_ns, cpu, prev_tid, next_tid FROM switches' 1000000000,1,0,7 1000400000,1,7,9
expect_not_in stderr understood
expect_rows records.txt 'SELECT tid, pid, comm FROM tasks WHERE tid IN (7, 9) ORDER BY 1' 7,7,ls 9,5,a:b
expect_rows records.txt 'SELECT cpu, start_ns, lost FROM gaps' 1,1000400000,12

# An instance loses events alone, and trace-cmd then names it before the loss, not the next event.
# This is the output of --debug, with the summary of -w.
cat >instances.txt <<'END'
cpus=1
irqs: CPU:0 [SUBBUFFER START] [1000000000:0x16000]
               a-7 [000] 1.000000: irq_handler_entry: irq=24 name=eth0 [0:0x10:32]
irqs:                a-7 [000] 1.000010: irq_handler_exit: irq=24 ret=handled [10000:0x34:16]
irqs:                a-7 [000] 1.000100: irq_handler_entry: irq=24 name=eth0 [90000:0x48:32]
 TIME STAMP: timestamp:1000100000 length:0
                     a-7 [000] 1.000500: tick: n=1
irqs: CPU:0 [4 EVENTS DROPPED]
               a-7 [000] 1.000900: irq_handler_exit: irq=24 ret=handled [0:0x10:16]

Average wakeup latency: 420.915 usecs
Maximum Latency: 11445.159 usecs at timestamp: 51.245579
END
expect_rows instances.txt "$runs" eth0,10000
expect_not_in stderr understood
expect_not_in stderr 'more than once'
expect_rows instances.txt "$gaps" 0,1000100000,1000900000,4,lost

# A gap starts after all events of its nanosecond, though they are printed after the loss.
cat >tie.txt <<'END'
a-7 [001] 1.000000: kvm_hcall_enter: VCPU 0: hcall=H_CEDE GPR4-7=0x0,0x0,0x0,0x0
b-8 [000] 1.000020: tick: n=1
CPU:0 [LOST 3 EVENTS]
b-8 [000] 1.000090: tick: n=2
b-8 [000] 1.000091: tick: n=3
a-7 [001] 1.000020: kvm_hcall_exit: VCPU 0: ret=RESUME_GUEST hcall_rc=H_LONG_BUSY_START_RANGE
END
expect_rows tie.txt 'SELECT duration_ns, retval FROM hcalls' 20000,9900

# The head of a text is whole on every CPU up to its last line, unless it is sorted by CPU.
plain=$here/text/tracefs.txt
head -n 16 "$plain" >head.txt
expect_rows head.txt 'SELECT cpu, start_ns FROM gaps ORDER BY 1' 0,10000400000 1,10000400000
expect_rows head.txt "$runs" 'PCIe PME,30000' eth0,50000 NET_RX,100000
{ head -n 6 "$plain" && grep -F '[000]' "$plain" && grep -m1 -F '[001]' "$plain"; } >by-cpu.txt
expect_rows by-cpu.txt 'SELECT cpu, start_ns FROM gaps ORDER BY 1' 0,10000900000 1,10000210000
# This line reads well, but its name is cut.
head -n 9 "$plain" | head -c -2 >head.txt
expect_rows head.txt 'SELECT name FROM ev_irq_handler_entry' 'PCIe PME'
expect_in stderr 'the last line is cut short'
# A CPU that first shows after a hole may have lost lines in it too.
{ sed -n 7,8p "$plain" && head -c 9 /dev/zero && sed -n '10,$p' "$plain"; } >hole.txt
expect_rows hole.txt "$gaps" 0,10000200000,10000220000,,damaged 1,10000200000,10000260000,,damaged

# Old systrace's last line is no event.
for marker in 0 tracing_mark_write; do
	{ cat "$plain" && echo "dummy-0000  [000] 0.0: $marker: trace_event_clock_sync: parent_ts=0.0"; } >dummy.txt
	expect_rows dummy.txt 'SELECT sum(count), (SELECT min(start_ns) FROM timeline) FROM event_types' 14,10000100000
	expect_quiet
done

# Values that the kernel prints by name, or in prose.
cat >named.txt <<'END'
a-7 [000] 1.000100: kvm_hcall_exit: VCPU 0: ret=RESUME_GUEST hcall_rc=H_PARAMETER
a-7 [000] 1.000200: kvm_hcall_exit: VCPU 0: ret=RESUME_GUEST_NV hcall_rc=0xffffffffffffffbd
a-7 [000] 1.000300: kvm_hcall_exit: VCPU 0: ret=RESUME_HOST hcall_rc=H_NOT_YET_INVENTED
a-7 [000] 1.000400: suspend_resume: machine_suspend[3] begin
a-7 [000] 1.000500: suspend_resume: machine_suspend[3] end
a-7 [000] 1.000600: cpuhp_enter: cpu: 0001 target:   0 step: 200 (sched_cpu_deactivate)
a-7 [000] 1.000700: cpuhp_exit:  cpu: 0001  state: 199 step: 200 ret: -16
a-7 [000] 1.000800: sched_pi_setprio: comm=a b pid=7 oldprio=120 newprio=-1
END
expect_rows named.txt 'SELECT ret, hcall_rc FROM ev_kvm_hcall_exit' 0,-4 1,-67 2,
expect_not_in stderr understood
expect_rows named.txt 'SELECT action, val, start, text FROM ev_suspend_resume' \
	'machine_suspend,3,1,machine_suspend[3] begin' 'machine_suspend,3,0,machine_suspend[3] end'
expect_rows named.txt 'SELECT a.cpu, target, fun, state, b.idx, ret FROM ev_cpuhp_enter a, ev_cpuhp_exit b' \
	1,0,sched_cpu_deactivate,199,200,-16
expect_rows named.txt 'SELECT comm, oldprio + newprio FROM ev_sched_pi_setprio' 'a b,119'

# A static tasklet is printed by its name, and any other by its address.
printf 'a-7 [000] ..s1. 1.0000%s: tasklet_%s: tasklet=%s function=%s\n' \
	10 entry keyboard_tasklet kbd_bh 30 exit keyboard_tasklet kbd_bh \
	40 entry 0xffff888003a1c120 'rx [nic]' 50 exit 0xffff888003a1c120 'rx [nic]' \
	60 entry 'sc+0x18/0x80 [nic]' 'tx [nic]' 90 exit 'sc+0x18/0x80 [nic]' 'tx [nic]' \
	91 entry one_tasklet lost_end 92 exit other_tasklet lost_start >tasklets.txt
expect_rows tasklets.txt "$runs" kbd_bh,20000 rx,10000 tx,30000

# trace-cmd prints stacks and function_graph as events of their own, with its plugins or without.
cat >tracers.txt <<'END'
##### CPU 0 buffer started ####
a-7 [000] 1.000001: tick: n=1
a-7 [000] 1.000002: kernel_stack: <stack trace >
=> do_tick (ffffffff81000110)
=> 0xffffffff81000220
a-7 [000] 1.000003: user_stack: => main (401000)
a-7 [000] 1.000004: funcgraph_entry:        0.250 us   |  getname();
a-7 [000] 1.000005: poll.isra.0: left=3
a-7 [000] 1.000006: plain words
END
expect_rows tracers.txt "SELECT in_user, printf('%x', address) FROM ev_tick JOIN stacks ON stack = common_stack
	ORDER BY depth" 0,ffffffff81000110 0,ffffffff81000220 1,401000
expect_rows tracers.txt 'SELECT func, duration_ns, buf FROM ev_funcgraph_entry, ev_print' 'getname,250,plain words'
expect_rows tracers.txt 'SELECT cause FROM gaps' overwritten
printf 'a 7 [000] 1.000001: ffffffff81000110 do_tick ([kernel.kallsyms])\n' >bare.txt
expect_rows bare.txt 'SELECT name, count FROM event_types' samples,1

# The sums of --off-cpu have no time of their own. Any other impossible time is no part of a name.
printf '%b\n' 'a 7 [001] 2.000001: 5 cycles:' '\tffffffff81000110 do_tick ([kernel.kallsyms])' '' \
	'b 8 [000] 18446744069.414584: 300 offcpu-time:' '\t401000 ppoll (/bin/b)' '' \
	'c 9 [000] 9446744069.414584: 700 cycles:' '\t402000 main (/bin/c)' >off_cpu.txt
expect_rows off_cpu.txt 'SELECT ts, common_cpu, common_tid, period FROM ev_offcpu_time' 2000001000,,8,300
expect_in stderr '2 lines are not understood; the first is line 7'
expect_rows off_cpu.txt 'SELECT count(*), sum(period) FROM ev_cycles' 1,5
expect_rows off_cpu.txt 'SELECT tid, comm FROM tasks WHERE tid ORDER BY tid' 7,a 8,b

# Deferred user frames go to every sample with their cookie, and to no other.
frames='SELECT common_tid, symbol FROM ev_cycles JOIN stacks ON stack = common_stack ORDER BY ts, depth'
kernel_frame='\tffffffff81000110 do_tick ([kernel.kallsyms])'
printf '%b\n' 'a 7 [000] 1.000001: 1 cycles:' "$kernel_frame" '\t b06 (cookie) ([unknown])' '' \
	'a 7 [000] 1.000002: 1 cycles:' "$kernel_frame" '\t b06 (cookie) ([unknown])' '' \
	'b 8 [000] 1.000003: 1 cycles:' "$kernel_frame" '\t b07 (cookie) ([unknown])' '' \
	'a 7 [000] 1.000004: DEFERRED CALLCHAIN [cookie: b06]' '\t401000 main+0x7 (/bin/a)' >deferred.txt
expect_rows deferred.txt "$frames" 7,do_tick 7,main 7,do_tick 7,main 8,do_tick
expect_quiet

# The frames of a line that is not understood are not those of the sample before it.
printf '%b\n' 'a 7 [000] 1.000001: 1 cycles:' "$kernel_frame" '' 'b 8 [000] 1.0#0002: garbled' \
	'\t401000 main (/bin/b)' >garbled.txt
expect_rows garbled.txt "$frames" 7,do_tick

# A limit, or a spool that cannot be written, stops the scan at its line.
awk 'BEGIN { for (i = 1; i <= 1100; i++) printf "i%d: %16s-7 [000] 1.0: softirq_raise: vec=1\n", i, "a" }' >instances.txt
expect_refusal instances.txt 'line 1024: more instances than the limit of 1024'
awk 'BEGIN { for (i = 0; i < 30000; i++) print "a-7 [000] 1.0: softirq_raise: vec=1" }' >long.txt
(
	export TMPDIR="$PWD/missing"
	expect_refusal long.txt 'cannot write a temporary file in'
)

# Wrappings that are damaged or too many.
{ printf '\377\376' && iconv -t UTF-16LE "$plain" && printf '\0\334x\0'; } >utf16.txt
expect_rows utf16.txt 'SELECT sum(count) FROM event_types' 14
expect_in stderr 'not UTF-16 from here on'
printf '\37\213\10\377garbage' >bad.gz
expect_refusal bad.gz 'gzip: compressed data'
printf '\50\265\57\375\377\377\377\377garbage garbage' >bad.zst
expect_refusal bad.zst 'zstd: compressed data'
gzip <"$plain" | gzip | gzip | gzip | gzip >five.gz
expect_refusal five.gz 'wrapped more than the limit of 4 times'
mkdir folder
expect_refusal folder 'not one from perf record'
expect_refusal missing.txt 'No such file'
echo 'cpus=65537' >cpus.txt
expect_refusal cpus.txt 'past the limit of 65536'

# Other formats are named, with what to do. expect_named BYTES TEXT
expect_named() {
	# shellcheck disable=SC2059
	printf "$1" >other
	expect_refusal other "$2"
}

expect_named 'PK\3\4\24\0' 'a zip archive, which is not read; unpack it first with unzip'
expect_named '\3757zXZ\0\0\4' 'xz -d'
expect_named 'BZh91AY&SY\1' 'bzip2 -d'
expect_named '\4"M\30d@' 'lz4 -d'
expect_named '7z\274\257\47\34\0\4' '7z x'
expect_named '\301\37\374\301\0' 'a CTF trace'
expect_named '\n\4\100\1\120\1\n\2\100\2' 'traceconv systrace'
expect_named '{"traceEvents": [' 'Chrome JSON'
expect_named '[\n{"name": "a", "ph": "B"' 'Chrome JSON'
expect_named '{\n\t"linux-perf-json-version": 1' 'perf data convert'
tar -cf trace.tar head.txt
gzip <trace.tar >trace.tar.gz
for file in trace.tar trace.tar.gz; do
	expect_refusal $file 'a tar archive, which is not read; unpack it first with tar -xf'
done
mkdir -p session/kernel
: >session/kernel/metadata
expect_refusal session 'a CTF trace'
# A text may start with a newline, as a Perfetto trace does.
{ echo && cat "$plain"; } >newline.txt
expect_rows newline.txt 'SELECT sum(count) FROM event_types' 14
