#!/bin/sh
# The same events give the same rows in every layout of both binary formats.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

runs='SELECT class, name, cpu, start_ns, runtime_ns, delay_ns FROM kwork WHERE runtime_ns ORDER BY 4'
expect_runs() {
	expect_rows "$1" "$runs" irq,eth0,0,1100,200, softirq,NET_RX,0,1400,100,200 \
		workqueue,vmstat_update,1,1700,899998300,250
}
grep -v -e '^option' -e ' lost' "$here/mixed.script" >script

for options in '' --big-endian --32 '--big-endian --32' --pipe '--pipe --big-endian' \
	'--compress zstd' '--compress zstd2' '--compress zstd2 --pipe' --threads \
	'--threads --compress zstd' --overwrite; do
	rm -rf t.data
	# shellcheck disable=SC2086
	make_trace t.data $options <script
	if [ "$options" = --overwrite ]; then
		expect_rows t.data "$runs LIMIT 2" irq,eth0,0,1100,200, softirq,NET_RX,0,1400,100,200
		expect_rows t.data 'SELECT cpu, end_ns, cause FROM gaps ORDER BY 1' \
			0,1000,overwritten 1,1150,overwritten
	else
		expect_runs t.data
	fi
	expect_rows t.data "SELECT printf('%x', address) FROM ev_irq_handler_entry
		JOIN stacks ON stack = common_stack ORDER BY depth" 81000110 81000010
done

echo 'option 9999 "from a later trace-cmd"' >>script
for options in '--file-version 6' '--file-version 6 --big-endian --32' '--compress none' \
	'--compress zlib' '--compress zstd' '--compress zstd --big-endian' --32 \
	'--page-size 65536' '--page-size 16384 --file-version 6'; do
	# shellcheck disable=SC2086
	make_trace t.dat $options <script
	expect_runs t.dat
	expect_rows t.dat 'SELECT symbol FROM ev_irq_handler_entry
		JOIN stacks ON stack = common_stack ORDER BY depth' vmstat_update _text
	expect_rows t.dat 'SELECT ts, opcode FROM ev_hcall_entry' 900000200,4
done

# By standard input, from a file and from a pipe, and wrapped.
make_trace pipe.data --pipe <script
make_trace file.data <script
for file in pipe.data file.data t.dat; do
	expect_runs - <"$file"
	gzip <"$file" | expect_runs -
done
{ head -c 100 t.dat | gzip && tail -c +101 t.dat | gzip; } >members.gz
expect_runs members.gz
need zstd
zstd -q <members.gz >twice.zst
expect_runs twice.zst

# An event older than two round markers, and a long file with none, CPU after CPU.
make_trace late.data <<'END'
5000 cpu=0 softirq_raise vec=1
round
6000 cpu=0 softirq_raise vec=2
round
7000 cpu=0 softirq_raise vec=3
1000 cpu=1 softirq_raise vec=0
END
expect_rows late.data 'SELECT vec FROM ev_softirq_raise ORDER BY common_seq' 0 1 2 3
{ irqs 20000 0 && irqs 20000 1; } | make_trace long.data
expect_rows long.data 'SELECT count(*), sum(step < 0) FROM (SELECT
	ts - lag(ts) OVER (ORDER BY common_seq) AS step FROM ev_irq_handler_entry)' 40000,0

# Time options: DATE is in microseconds and OFFSET in nanoseconds. TSC2NSEC here is * 3 >> 1.
expect_time() {
	printf '%s\n1000 cpu=0 softirq_raise vec=1\n' "$2" | make_trace time.dat --clock "$1"
	expect_rows time.dat 'SELECT ts FROM ev_softirq_raise' "$3"
}
expect_time local 'option 1 "0x10\x00"' 17000
expect_time local 'option 7 "-300\x00"' 700
expect_time x86-tsc 'option 14 "\x03\x00\x00\x00\x01\x00\x00\x00\x09\x00\x00\x00\x00\x00\x00\x00"' 1500
expect_time uptime '' 10000000000

make_trace clocks.dat <<'END'
instance other clock=boot
1000 cpu=0 softirq_raise vec=1
2000 cpu=0 instance=other hcall_entry opcode=4
END
run_ok events clocks.dat
expect_in stderr 'different clocks (local and boot)'

# Losses: a page's flag with a count and without, and those that only the statistics know of.
make_trace lost.dat <<'END'
option 2 "CPU: 2\nentries: 1\noverrun: 0\ndropped events: 6\n\x00"
1000 cpu=0 softirq_raise vec=1
1000 cpu=1 softirq_raise vec=1
1000 cpu=2 softirq_raise vec=1
2000 cpu=0 lost count=7
2000 cpu=1 lost
2000 cpu=0 softirq_raise vec=1
2000 cpu=1 softirq_raise vec=1
END
expect_rows lost.dat 'SELECT cpu, start_ns, lost, cause FROM gaps ORDER BY 1' \
	0,1000,7,lost 1,1000,,lost 2,1000,6,lost

# 8192 CPUs.
irqs 1 0,8191 | make_both wide
for file in wide.data wide.dat; do
	expect_rows "$file" 'SELECT cpu, runtime_ns FROM kwork ORDER BY 1' 0,300 8191,300
done

# Records past 4 GiB, after an AUXTRACE record whose data is a hole.
irqs 1 0 | make_trace huge.data --pipe
irqs 2 0 | make_trace two.data --pipe
size=$(wc -c <huge.data)
printf '\107\0\0\0\0\0\20\0\0\0\0\0\1\0\0\0' >>huge.data
tail -c +$((size + 1)) two.data | dd of=huge.data bs=1 seek=$((size + 16 + (1 << 32))) 2>/dev/null
expect_rows huge.data 'SELECT start_ns, runtime_ns FROM kwork' 1000,300 2000,300
expect_quiet

# A latency tracer's text stands where the table of CPUs would.
irqs 1 0 | make_trace v6.dat --file-version 6
{
	head -c "$(offset_of v6.dat flyrecord)" v6.dat
	printf 'latency  \0'
	cat "$here/text/latency.txt"
} >latency.dat
expect_rows latency.dat "SELECT name, runtime_ns FROM kwork WHERE class = 'softirq'" NET_RX,100000

# simpleperf sends tracing data and symbols as records, in pieces if they are large.
irqs 1 0 | make_trace simple.data --pipe
symbols='0000000000001000 T simple_work'
{
	cat simple.data
	printf '\4\200\0\0\0\0\24\0\1\200\0\0\0\0\52\0\36\0\0\0'
	printf '\4\200\0\0\0\0\46\0%s' "$symbols"
	printf '\5\200\0\0\0\0\10\0'
} >split.data
expect_rows split.data 'SELECT ksym(0x1000)' simple_work
