#!/bin/sh
# What convert, export and html refuse, and that a failure leaves every file as it was.
# shellcheck source=tests/convert/common.sh
. "${top_srcdir:?}/tests/convert/common.sh"

make_both work <"$top_srcdir/tests/analyze/work.script"
make_trace counter.dat --clock counter <work.script
make_trace folder.data --threads <work.script
run_ok import work.dat -o work.db
cp work.dat original
echo old | tee old.html old.dat old.data old.json >old.folded

while IFS='|' read -r expected text arguments; do
	# shellcheck disable=SC2086  # a list of words
	run "$expected" $arguments </dev/null
	expect_in stderr "$text"
done <<END
2|needs --to|convert work.dat -o out.txt
2|not for perfetto|convert work.dat -e irq -o old.json
2|not for perf.data|convert work.dat --file-version 6 -o old.data
2|cannot be compressed|convert work.dat --file-version 6 --compression zstd -o old.dat
2|zstd or none|convert work.dat --compression zlib -o old.data
2|gzip or none|convert work.dat --compression zstd -o old.json
2|from 1 to 9|convert work.dat --compression zlib -z 10 -o old.dat
1|is the input|convert work.dat -o work.dat
1|is the input|convert work.dat --to perfetto -o ./work.dat
1|is the input|convert folder.data --to trace.dat -o folder.data/data.0
1|softirq_entry|convert work.dat -e softirq_entyr -o old.dat
1|no event is left|convert work.dat --time 5,6 -o old.dat
1|the highest in the trace is 1|convert work.dat -C 2 -o old.data
1|does not count nanoseconds|convert counter.dat -o old.data
1|does not count time|convert counter.dat -o old.json
1|keeps no raw events|convert work.db -o old.dat
1|a text trace|convert $top_srcdir/tests/formats/text/tracefs.txt -o old.dat
1|holds only tracepoints|convert $samples/x86-leader.perf.data -o old.dat
1|no counter cycles|convert work.dat --weight cycles -o old.folded
1|No space left|convert work.dat --to perf.data -o /dev/full
1|No space left|convert work.dat --to trace.dat -o /dev/full
1|No space left|convert work.dat --to perfetto --compression gzip -o /dev/full
2|needs -o|html work.dat
1|is the input|html work.dat -o work.dat
1|does not count time|html counter.dat -o old.html
1|outside the trace|html work.dat --time 5,6 -o old.html
2|needs -o|export work.dat
2|kwork|export work.dat --table kwrok -o out
2|would both be|export work.dat work.dat -o out
2|takes letters|export work.dat --trace-name ../up -o out
1|is not empty|export work.dat -o .
END
cmp original work.dat || fail 'the input changed'
[ "$(sort -u old.*)" = old ] || fail 'a failure changed the output'
[ ! -e out ] || fail 'a refused export left a folder'

# A trace with such a clock can still be recompressed.
run_ok convert counter.dat --file-version 6 -o six.dat
expect_same counter.dat six.dat switches --csv
run 1 report six.dat

seq -f '1000 cpu=65535 instance=i%g irq_handler_entry irq=24 name=eth0' 16 | make_trace wide.dat
run 1 convert wide.dat -o out.dat
expect_in stderr '17 instances of 65536 CPUs are past the limit'
