#!/bin/sh
# What perf writes after the moment that it is about: deferred user frames, and off-CPU sums.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# frames TIME TID COOKIE COUNT ADDRESSES: a record of deferred frames, from CPU 1.
frames() {
	echo "record 22 u64=$3,$4,$5 u32=$2,$2 u64=$1 u32=1,0 u64=2"
}

# Two samples share a cookie, another task has the same one, and one record never comes.
cat >deferred.script <<END
1000 cpu=0 tid=7 stack=0x9010,-640,5 cycles
2000 cpu=0 tid=7 stack=0x9020,0x9030,-640,5 cycles
3000 cpu=1 tid=8 stack=0x9040,-640,5 cycles
4000 cpu=1 tid=8 stack=0x9050,-640,7 cycles
$(frames 3500 8 5 1 0x30)
$(frames 9000 7 5 2 0x10,0x20)
END
chains="SELECT time_ns, group_concat(printf('%x:%d', address, u), ' ')
	FROM (SELECT time_ns, address, k.in_user AS u FROM samples JOIN stacks k USING (stack)
	      ORDER BY time_ns, depth) GROUP BY 1"
for layout in --cpus=2 --big-endian --pipe; do
	make_trace deferred.data "$layout" <deferred.script
	run_ok convert deferred.data -o copy.data
	for file in deferred.data copy.data; do
		expect_rows "$file" "$chains" '1000,9010:0 10:1 20:1' '2000,9020:0 9030:0 10:1 20:1' \
			'3000,9040:0 30:1' '4000,9050:0'
	done
done

# More records than one batch, all after the last sample.
awk 'BEGIN {
	for (i = 1; i <= 5000; i++)
		printf "%d cpu=1 tid=7 stack=0x9010,-640,%d cycles\n", i, 2 * i + 1
	for (i = 1; i <= 5000; i++)
		printf "record 22 u64=%d,1,%d u32=7,7 u64=9000 u32=1,0 u64=2\n", 2 * i + 1, i
}' | make_trace many.data
expect_rows many.data \
	'SELECT count(*) FROM samples JOIN stacks USING (stack) WHERE depth = 1 AND address = time_ns' 5000

{ cat deferred.script && frames 9500 8 7 900 0x40; } | make_trace short.data
rows short.data "$chains"
expect_in stderr 'deferred call chain: offset'
expect_in stdout '3000,9040:0 30:1'

make_trace off.data <<'END'
counter offcpu-time type=1 config=10
1000 cpu=1 irq_handler_entry irq=24 name=eth0
1400 cpu=1 irq_handler_exit irq=24
0xffffffff00000000 cpu=0 tid=7 period=500 offcpu-time
0xffffffff00000001 cpu=0 tid=8 period=900 offcpu-time
END
rows off.data 'SELECT tid, cpu, time_ns FROM samples' --strict
printf '7,,1400\n8,,1400\n' | expect_stdout
expect_rows off.data 'SELECT count(*) FROM gaps' 0
expect_quiet

# No tracepoint has such a time.
printf '%s cpu=0 softirq_entry vec=3\n' 1000 0xffffffff00000000 | make_trace bad.data
run 1 events --strict bad.data
expect_in stderr 'an impossible time'
