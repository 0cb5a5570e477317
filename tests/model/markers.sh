#!/bin/sh
# Sections in trace_marker, in each form that reaches the analyzer.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

spans="SELECT name, start_ns / 1000 AS start, runtime_ns / 1000 AS runtime, self_ns / 1000 AS self, tid
	FROM spans ORDER BY id"

# These are microseconds, threads and what they write.
cat >writes <<'END'
100 7 B|5|frame: a|b
105 8 B|5|other
110 7 B|5|draw
115 7 C|5|counter|3
116 7 Begin of prose
117 7 E coli
120 7 S|5|fetch|42
121 7 S|5|fetch|-43
122 9 F|6|fetch|42
130 7 E
140 8 E|5
141 7 B|5|leaked
150 7 E|5|frame: a|b
160 8 G|5|track|outer|1
161 8 G|5|track|inner|1
165 7 H|5|track|1
170 7 H|5|track|outer|1
180 8 F|5|fetch|-43
190 8 F|5|fetch|42
200 7 B|5|named
210 7 E|5|something else
220 7 E|
END
cat >truth <<'END'
name,start,runtime,self,tid
fetch,,,,9
draw,110,20,20,7
other,105,35,35,8
leaked,141,,,7
frame: a|b,100,50,,7
inner,161,4,4,8
outer,160,10,6,8
fetch,121,59,,7
fetch,120,70,,7
named,200,10,10,7
,,,,7
END

while read -r time tid text; do
	printf '%s000 cpu=0 tid=%s print buf="%s\\n"\n' "$time" "$tid" "$text"
done <writes | make_both marks
run_ok import marks.dat -o marks.db
expect_on 'marks.dat marks.data marks.db' sql --csv "$spans" <truth

# The kernel, old Android, no symbols, a compiler's suffix, sym-offset, sym-addr, trace-cmd, and its -R.
for writer in 'tracing_mark_write:' '0:' '0xffffffc000123456:' 'tracing_mark_write.llvm.12:' \
	'tracing_mark_write+0x8c/0x1a0:' 'tracing_mark_write <ffffffff81123456>:' 'print:     tracing_mark_write:' \
	'print: 0xffff00000819ff24s:' 'print: ip=tracing_mark_write buf=' \
	'print: ip=tracing_mark_write (0xffffffff81123456) buf=' 'bprint: sde_trace:'; do
	while read -r time tid text; do
		echo "app-$tid (    5) [000] ...1 0.000$time: $writer $text"
	done <writes | sed 's/= /=/' >marks.txt
	expect_on marks.txt sql --csv "$spans" <truth
done
while read -r time tid text; do
	echo "app $tid [000] 0.000$time: ftrace:print: ffffffff81123456: $text"
done <writes >perf.txt
while read -r time tid text; do
	echo "0.000$time |   0)  app-$tid  |               |  /* $text */"
done <writes >graph.txt
expect_on 'perf.txt graph.txt' sql --csv "$spans" <truth

# A section does not reach across a gap, and those after it still pair.
make_both lossy <<'END'
1000 cpu=0 tid=7 print buf="B|7|before"
2000 cpu=0 lost
3000 cpu=0 tid=7 print buf="B|7|after"
5000 cpu=0 tid=7 print buf="E"
6000 cpu=0 tid=7 print buf="E"
END
expect_on 'lossy.dat lossy.data' sql --csv "SELECT name, runtime_ns FROM spans WHERE runtime_ns" <<'END'
name,runtime_ns
after,2000
END
