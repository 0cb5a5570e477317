#!/bin/sh
# A damaged file gives what is whole, with a warning and a gap. Limits are errors.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

runs='SELECT cpu, count(runtime_ns), max(runtime_ns) FROM kwork GROUP BY 1'
gaps='SELECT DISTINCT cpu, cause FROM gaps ORDER BY 1'

# expect_damage FILE CAUSE
expect_damage() {
	run_ok events "$1"
	expect_in stderr "$1 is damaged"
	expect_in stderr "$2"
	run 1 events --strict "$1"
	expect_in stderr "$1: "
}

# A page of 256 bytes holds 5 runs: each entry takes 28 bytes and each exit 20.
irqs 50 0,1 | make_trace v6.dat --file-version 6 --page-size 256
head -c -600 v6.dat >cut.dat
expect_damage cut.dat 'data of CPU 1: offset'
expect_rows cut.dat "$runs" 0,50,300 1,38,300
expect_rows cut.dat "$gaps" 1,damaged

# One page has a bad length, a bad time, or a header of zeros.
for fault in '8 \377\377' '4 \1' '0 \0\0\0\0\0\0\0\0\0\0'; do
	cp v6.dat page.dat
	poke page.dat $(($(wc -c <v6.dat) - 15 * 256 + ${fault% *})) "${fault#* }"
	expect_damage page.dat 'a page with an impossible time or length'
	expect_rows page.dat "$runs" 0,45,300 1,50,300
	expect_rows page.dat 'SELECT cpu, start_ns, end_ns FROM gaps' 0,25300,31000
done

# CPU 0's size takes in CPU 1's data.
cp v6.dat overlap.dat
poke overlap.dat $(($(offset_of v6.dat flyrecord) + 19)) '\24'
expect_damage overlap.dat 'CPUs 0 and 1 overlap'
expect_rows overlap.dat "$runs" 0,50,300 1,50,300

# trace-cmd puts the list of a version 7 file's CPUs last. Here the list is hidden, and the options
# lead past the end. CPU 1 had no events, which only the statistics show.
for compression in none zstd; do
	{
		printf 'option 2 "CPU: %d\\nentries: 0\\nread events: %d\\n\\x00"\n' 0 100 1 0 2 100
		irqs 50 0,2
	} | make_trace v7.dat --compress $compression --page-size 256 --clock mono_raw
	clock=$(offset_of v7.dat mono_raw)
	poke v7.dat $((clock - 15)) '\77'
	poke v7.dat $((clock + 9 + 8 + 2 * 20 + 6)) '\0\0\0\1'
	expect_damage v7.dat 'options: offset 16777216'
	expect_rows v7.dat "$runs" 0,50,300 2,50,300
	head -c -120 v7.dat >cut.dat
	expect_rows cut.dat "$runs HAVING cpu = 0" 0,50,300
	expect_rows cut.dat "$gaps" 2,damaged
	head -c 200 v7.dat >cut.dat
	run 1 events cut.dat
	expect_in stderr "no CPU's events were found"
done

# A killed perf record: no data size, no features, and half a last record.
irqs 50 0 | make_trace whole.data
data_end=$(od -An -tu1 -j40 -N16 whole.data | awk '{ print $1 + $2 * 256 + $9 + $10 * 256 }')
head -c $((data_end - 20)) whole.data >killed.data
poke killed.data 48 '\0\0\0\0\0\0\0\0'
expect_damage killed.data 'perf record did not finish'
expect_rows killed.data 'SELECT sum(count) FROM event_types' 99
expect_in stderr 'lacks the formats of 2 of its tracepoints'
run 1 report killed.data
expect_in stderr --formats-from

for name in entry exit; do
	mkdir -p "trace[fs]/events/irq/irq_handler_$name"
	tr -c '[:print:]\t\n' '\n' <v6.dat | sed -n "/name: irq_handler_$name/,/^print fmt/p" \
		>"trace[fs]/events/irq/irq_handler_$name/format"
done
for lender in v6.dat whole.data 'trace[fs]' 'trace[fs]/events'; do
	rows killed.data "$runs" --formats-from "$lender"
	echo 0,49,300 | expect_stdout
	expect_not_in stderr 'lacks the formats'
done
sed -i 's/offset:12/offset:120/' 'trace[fs]/events/irq/irq_handler_exit/format'
run 1 report killed.data --formats-from 'trace[fs]'
expect_in stderr 'from another kernel or boot'
run 1 report killed.data --formats-from "$here/text/tracefs.txt"
expect_in stderr 'holds no event formats'

# Zeros or junk over the header of the last record but 20, an exit, whose entry stays unpaired.
exit_at=$(LC_ALL=C grep -abo eth0 whole.data | sed -n '40s/:.*//p')
for junk in '\0\0\0\0\0\0\0\0' 'scribble'; do
	cp whole.data hole.data
	poke hole.data $((exit_at + 12)) "$junk"
	expect_damage hole.data "offset $((exit_at + 12)): a record of type"
	expect_rows hole.data "$runs" 0,49,300
	expect_rows hole.data 'SELECT cpu, start_ns, end_ns FROM gaps' 0,40000,41000
done

# Pipe mode has its formats first.
irqs 50 0 | make_trace pipe.data --pipe
head -c -20 pipe.data >cut.data
expect_damage cut.data 'the last record is cut short'
expect_rows cut.data "$runs" 0,49,300
expect_rows cut.data "$gaps" 0,damaged
# Cut between two records, perf record's own output lacks its closing marker.
{ cat pipe.data && printf '\120\0\0\0\0\0\50\0\13\0\0\0\0\0\0\0\1\0\0\0\20\0\0\0perf record -a\0\0'; } >open.data
run_ok events open.data
expect_in stderr 'may be cut short'
printf '\104\0\0\0\0\0\10\0' >>open.data
run_ok events open.data
expect_quiet
gzip <pipe.data | head -c -4 >cut.gz
expect_damage cut.gz 'the file is cut short'
expect_rows cut.gz "$runs" 0,50,300

# Text that ends inside a line, before its header's count, or in the zeros that a crash leaves.
text=$here/text/tracefs.txt
head -c -40 "$text" >cut.txt
expect_damage cut.txt 'line 20: the last line is cut short'
expect_rows cut.txt 'SELECT sum(count) FROM event_types' 13
head -n 12 "$text" >short.txt
expect_damage short.txt 'after 6 of the 14 events'
{ head -n 8 "$text" | grep -v '^#' && head -c 100000 /dev/zero && tail -n +11 "$text"; } >zeros.txt
expect_damage zeros.txt 'line 3: NUL bytes'
expect_rows zeros.txt 'SELECT class FROM kwork WHERE runtime_ns' softirq workqueue

# expect_limit FILE TEXT
expect_limit() {
	run 1 events "$1"
	expect_in stderr "$2"
}

cp v6.dat cpus.dat
poke cpus.dat $(($(offset_of v6.dat 'options  ') - 4)) '\1\0\1\0'
expect_limit cpus.dat '65537 CPUs is past the limit of 65536'
irqs 1 0 | make_trace bomb.dat --compress zstd
poke bomb.dat $(($(LC_ALL=C offset_of bomb.dat "$(printf '\50\265\57\375')") - 4)) '\0\0\0\177'
expect_limit bomb.dat 'unpacked is past the limit of 67108864'

echo 'a-7 [65536] 1.0: e: x' >cpu.txt
expect_limit cpu.txt 'CPU 65536 is past the limit of 65536'
{ cat "$text" && head -c 40000 /dev/zero | tr '\0' x; } >line.txt
expect_limit line.txt 'line 21: longer than the limit of 32768 bytes'
{ printf 'a-7 [000] 1.0: e: ' && seq -f 'f%g=1' 1024 | tr '\n' ' ' && echo; } >fields.txt
expect_limit fields.txt 'more fields than the limit of 1024'
seq -f 'a-7 [000] 1.0: e%g: x' 65537 >types.txt
expect_limit types.txt 'more event types than the limit of 65536'
{ echo 'a-7 [000] 1.0: <stack trace>' && seq -f ' => f%g' 8193; } >deep.txt
expect_limit deep.txt 'deeper than the limit of 8192'
