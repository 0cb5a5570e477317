#!/bin/sh
# Parts of the binary formats that only some recorders and options write.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# simpleperf names events in a feature of its own, lists ids in a record, and splits long records.
make_trace simple.data <<'END'
counter made_up type=1 config=0
record 80 u64=129 text="event_type_info\x00its-clock,1,0\nother,9,9\x00system_wide_collection\x00false\x00"
record 32774 u64=1 u64=0,777
record 32772 u32=32769,0 u32=26 text="9000 T first"
record 32772 text="\n9100 T next\n\n"
record 32773
record 32769 u32=13 text="9200 T whole\n"
1000 cpu=0 tid=7 ip=0x9010 made_up
2000 cpu=0 tid=7 ip=0x9110 made_up
record 9 u64=777,0x9210 u32=7,7 u64=3000 u32=0,0 u64=1
END
expect_rows simple.data 'SELECT time_ns, event, ksym(ip) FROM samples' \
	1000,its-clock,first 2000,its-clock,next 3000,its-clock,whole
run_ok convert simple.data -o copy.data
expect_in copy.data 'tasks some'

printf '1000 cpu=0 cycles\nrecord 32769 u32=99 text="short"\n' | make_trace short.data
run 1 events --strict short.data
expect_in stderr 'simpleperf record: offset'

for clock in mono mono_raw boot tai; do
	echo '1000 cpu=0 cycles' | make_trace clock.data --clock $clock
	expect_rows clock.data "SELECT value FROM meta WHERE key = 'clock'" $clock
done

# At its exit perf repeats all losses, with no time. Only the excess is a further gap.
make_trace exit.data <<'END'
1000 cpu=0 softirq_entry vec=3
2000 cpu=0 lost count=5
2000 cpu=0 softirq_exit vec=3
3000 cpu=0 softirq_entry vec=3
0 cpu=0 lost_samples count=12
END
expect_rows exit.data 'SELECT start_ns, end_ns, cpu, lost FROM gaps' 1000,2000,0,5 3000,3000,,7

# trace-cmd saves memory maps only when it traces chosen tasks.
printf '1000 cpu=0 softirq_entry vec=3\noption 10 "7 0 app\\n"\n' | make_trace maps.dat
run_ok convert maps.dat -o copy.data
expect_in copy.data 'tasks some'

# Each instance has its own statistics.
make_trace statistics.dat <<'END'
option 2 "CPU: 0\nentries: 1\noverrun: 0\n\x00"
option 2 "\nBuffer: second\n\n\x00"
option 2 "CPU: 0\nentries: 1\noverrun: 6\n\x00"
1000 cpu=0 softirq_entry vec=3
4000 cpu=0 instance=second irq_handler_entry irq=1 name=a
END
expect_rows statistics.dat 'SELECT end_ns, lost, cause FROM gaps' 4000,6,overwritten

# bytes COUNT NUMBER: the number as mktrace's escapes, in little-endian order.
bytes() {
	awk -v count="$1" -v n="$2" 'BEGIN { for (; count--; n = int(n / 256)) printf "\\x%02x", n % 256 }'
}

# latency_file FLAGS BODY SIZE: plants a section of a latency tracer's text, and points option 22 at it.
latency_file() {
	section="option 999 \"MARK$(bytes 2 22)$(bytes 2 "$1")$(bytes 4 0)$(bytes 8 "$3")$2\""
	printf '%s\n' "$section" | make_trace latency.dat --compress none
	printf '%s\n' "$section" "option 22 \"$(bytes 8 $(($(offset_of latency.dat MARK) + 4)))\"" |
		make_trace latency.dat --compress none
}

entry='  <idle>-0         1d..h1.. 210us : irq_handler_entry: irq=25 name=eth0'
leave='  <idle>-0         1d..h1.. 260us : irq_handler_exit: irq=25 ret=handled'
chunk() {
	printf '%s%s%s\\n' "$(bytes 4 $((${#1} + 1)))" "$(bytes 4 $((${#1} + 1)))" "$1"
}
runs='SELECT name, cpu, runtime_ns FROM kwork'

latency_file 0 "$entry\\n$leave\\n" $((${#entry} + ${#leave} + 2))
expect_rows latency.dat "$runs" eth0,1,50000
latency_file 1 "$(bytes 4 2)$(chunk "$entry")$(chunk "$leave")" 0
expect_rows latency.dat "$runs" eth0,1,50000
latency_file 1 "$(bytes 4 3)$(chunk "$entry")$(chunk "$leave")$(bytes 8 0)" 0
expect_rows latency.dat "$runs" eth0,1,50000
expect_in stderr 'compressed data of 0 bytes'
