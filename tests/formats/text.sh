#!/bin/sh
# Text traces. Six files in text/ are one recording, as different tools print it.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# expect_recording FILE [STATE]: STATE is how the file spells a preemption, if not R+.
expect_recording() {
	expect_rows "$1" 'SELECT cpu, name, start_ns, runtime_ns, delay_ns, handled, comm FROM kwork
		WHERE tid > 0 ORDER BY start_ns' '0,PCIe PME,10000200000,30000,,1,Web Content' \
		'0,NET_RX,10000300000,100000,80000,,Web Content' \
		0,nic_poll,10000600000,200000,290000,,kworker/0:1
	expect_rows "$1" 'SELECT prev_comm, prev_state, next_tid FROM switches' \
		swapper/0,R,7 "Web Content,${2:-R+},8" kworker/0:1,I,0
}

for name in tracefs latency raw perf_script systrace; do
	expect_recording "$here/text/$name.txt"
	expect_quiet
done
expect_recording "$here/text/report.txt" R
expect_quiet
for name in perf_script systrace; do
	expect_rows "$here/text/$name.txt" 'SELECT pid FROM tasks WHERE tid = 7' 5
done
expect_rows "$here/text/perf_script.txt" "SELECT in_user, symbol FROM stacks WHERE depth <> 1" \
	0,handle_irq_event '1,"draw(int, char const*)"'
run_ok info "$here/text/perf_script.txt"
expect_in stdout box

# As people save and paste it.
plain=$here/text/tracefs.txt
sed 's/$/\r/' "$plain" >crlf.txt
tr '\n' '\r' <"$plain" >cr.txt
{ printf '\357\273\277' && grep -v '^#' "$plain"; } >bom.txt
sed "s/ /$(printf '\302\240')/g" "$plain" >web.txt
sed G "$plain" >blank.txt
gzip <"$plain" >text.gz
{ printf '\377\376' && iconv -t UTF-16LE crlf.txt; } >utf16.txt
grep -v '^#' "$plain" | sort -s -t '[' -k2.1,2.3r >by-cpu.txt
sed 's/^/[   42.000001] /' "$plain" >dmesg.txt
{ printf '<html>\nvar linuxPerfData = "\\\n' && sed 's/$/\\n\\/' "$plain" && echo '</script>'; } >old.html
for file in crlf.txt cr.txt bom.txt web.txt blank.txt text.gz utf16.txt by-cpu.txt dmesg.txt old.html; do
	expect_recording "$file"
	expect_quiet
done

# atrace -z: a zlib stream, made here from gzip's deflate data. It lacks only its checksum.
{ printf 'capturing trace... done\nTRACE:\n\170\234' && gzip -n <"$plain" | tail -c +11 | head -c -8; } >z.txt
expect_recording z.txt

{ echo 'root@box:/sys/kernel/tracing$ cat trace' && cat "$plain" && echo '^C'; } >prompt.txt
expect_recording prompt.txt
expect_in stderr '2 lines are not understood; the first is line 1: root@box'
run_ok events --strict prompt.txt
sed '9s/irq=25/irq=2?5/' "$plain" >garbled.txt
expect_recording garbled.txt
expect_in stderr '1 line is not understood; the first is line 9'
run 1 events --strict garbled.txt
expect_in stderr 'line 9 is not understood'

# Other tracers and events: fields take the type that all their values have.
other=$here/text/tracers.txt
expect_rows "$other" 'SELECT size, typeof(mode), owner, timeout FROM ev_custom' \
	12,text,3735928559,10 -3,text,,
expect_not_in stderr understood
expect_rows "$other" 'SELECT path, flags, typeof(comm) FROM ev_probe' 'a b=c,65,text'
expect_rows "$other" 'SELECT count, ret FROM ev_sys_enter_read, ev_sys_exit_read' 16,-11
expect_rows "$other" 'SELECT buf FROM ev_tracing_mark_write' '"B|9|draw: x=1' 'second line"'
expect_rows "$other" 'SELECT ip, parent_ip, in_user, symbol FROM ev_function
	JOIN stacks ON stack = common_stack WHERE depth < 2' \
	insert_work,__queue_work,0,__queue_work insert_work,__queue_work,0,nic_irq
expect_rows "$other" 'SELECT cpu, start_ns, end_ns, lost FROM gaps' 1,20000004000,20000010000,17
expect_rows "$other" 'SELECT name, opcode, duration_ns, retval FROM hcalls' H_CEDE,224,2000,0

graph=$here/text/graph.txt
expect_rows "$graph" 'SELECT common_tid, func, retval, duration_ns FROM ev_funcgraph_entry' \
	9,do_open,, 9,getname,16,250 0,cpu_idle,,1000
expect_quiet
expect_rows "$graph" 'SELECT name, runtime_ns FROM kwork' 'a|b,2000'

# States as numbers from before Linux 4.14, and a name that trace-cmd prints as bytes.
for state in 1 64 130 1024; do
	echo "a-7 [000] 1.$((1000 + state)): sched_switch: prev_comm=ARRAY[73, 68, 00, 9f] prev_pid=7" \
		"prev_prio=0 prev_state=$state next_comm=sh next_pid=7 next_prio=0"
done >old.txt
expect_rows old.txt 'SELECT prev_comm, prev_state FROM switches' sh,S sh,x 'sh,D|K' sh,R+

printf 'java 12 250 cycles:u:\n\t 4010 main (/bin/java)\n\njava 12 100 cycles:u:\n\t 4020 f (/bin/java)\n' >untimed.txt
expect_rows untimed.txt 'SELECT common_tid, period, ip FROM ev_cycles_u' 12,250,16400 12,100,16416

# A buffer that wrapped, a clock that is no time, and no events at all.
sed 's|14/14|14/20|' "$plain" >wrapped.txt
expect_rows wrapped.txt 'SELECT cpu, end_ns, lost, cause FROM gaps ORDER BY 1' \
	0,10000100000,6,overwritten 1,10000210000,,overwritten
sed 's/ 10\.000/ 10000/' "$plain" >ticks.txt
run 1 report ticks.txt
expect_in stderr clock
echo '# tracer: nop' >empty.txt
run_ok events empty.txt
echo 'Dear list, my trace is attached.' >letter.txt
run 1 events letter.txt
expect_in stderr 'not a perf.data, a trace.dat, a text trace'

# The mark of atrace -z inside a binary trace is only data.
printf '%s\n' '1000 cpu=0 irq_handler_entry irq=1 name="TRACE:\n\x78\x9c"' | make_trace marked.data
head -c 1024 marked.data | grep -qa 'TRACE:$' || fail 'the mark is not near the start'
expect_rows marked.data 'SELECT irq FROM ev_irq_handler_entry' 1

# An event's time is sought only near the start of its line.
printf '%600s-7 [000] 10.000100: tick: n=1\n%12s-7 [000] 10.000200: tick: n=2\n' "$(printf 'a: %.0s' $(seq 199))a" b >long.txt
expect_rows long.txt 'SELECT n FROM ev_tick' 2
