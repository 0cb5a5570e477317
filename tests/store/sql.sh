#!/bin/sh
# sql: where statements come from, parameters, functions and the ev_ tables.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both work <"$top_srcdir/tests/analyze/work.script"
run_ok import work.dat -o work.db

gives() {
	wanted=$1
	shift
	run_ok sql --csv "$@"
	[ "$(sed 1d stdout | tr '\n' ' ')" = "$wanted " ] || fail "$command_line: $(cat stdout)"
}

echo 'SELECT count(*) FROM kwork;' >count.sql
for input in work.data work.dat work.db; do
	gives 9 'SELECT count(*) FROM kwork' $input
	gives 9 $input 'SELECT count(*) FROM kwork'
	gives 9 count.sql -i $input
	gives 9 --query-file count.sql $input
	gives 9 $input <count.sql
	gives 9 'SELECT count(*) FROM kwork' - <$input
	gives 3 'SELECT count(*) FROM kwork' -C 0 --time ,1.005 $input
	gives 2 'SELECT count(*) FROM ev_softirq_raise' --time ,1.005 $input
	gives 4 'SELECT count(*) FROM EV_IRQ_SOFTIRQ_ENTRY' -C 1 $input
	gives 'eth0,500000' 'SELECT name, runtime_ns FROM kwork WHERE class = :class AND runtime_ns > :least' \
		--param class=irq --param least=200000 $input
	gives 'vmstat_update flush_to_ldisc' 'SELECT ksym(function) FROM ev_workqueue_execute_start' $input
	gives 'flush_to_ldisc,0x10' 'SELECT ksym(0xffffffff81000210), ksym(16)' $input
	gives '1001000000,0,10,24,eth0' \
		'SELECT ts, common_cpu, common_tid, irq, name FROM ev_irq_handler_entry LIMIT 1' $input
	gives 2 'CREATE TEMP TABLE slow AS SELECT * FROM kwork WHERE runtime_ns > 1e6; SELECT count(*) FROM slow' $input
	gives 1 "SELECT count(*) FROM sqlite_schema WHERE name = 'ev_sched_sched_switch'" $input
	gives 1 'SELECT count(*) FROM ev_workqueue_execute_start WHERE function = :f' --param f=0xffffffff81000100 $input
	gives 7,x 'SELECT :from_ns, :output' --param from_ns=7 --param output=x $input
	gives 1,2 'SELECT 1 AS __syscall_nr, 2' $input
	# 100, 100, 100, 200, 250, 500, 3000 and 4000 us, and one NULL.
	gives '225000,100000,4000000,3300000,4000000' 'SELECT median(runtime_ns), percentile(runtime_ns, 0),
		percentile(runtime_ns, 100), round(percentile(runtime_ns, 90)), nearest_rank(runtime_ns, 90) FROM kwork' $input
done

run_ok sql 'SELECT name, count(*) AS runs, num FROM kwork GROUP BY 1 ORDER BY 1 LIMIT 4' work.dat
expect_stdout <<'END'
name            runs  num
--------------  ----  ---
NET_RX             1    3
TIMER              4    1
eth0               2   24
flush_to_ldisc     1
END

fails() {
	wanted=$1
	run 1 sql "$2" work.dat
	expect_in stderr "$wanted"
}

fails 'no such column: ' 'SELECT "nmae" FROM kwork'
expect_in stderr nmae
fails 'the trace has no such event' 'SELECT * FROM ev_hcall_entry'
fails '(line 1, column 15); did you mean timeline?' 'SELECT * FROM timelin'
fails '(line 2, column 15); did you mean runtime_ns?' "SELECT 'runtme_ns'; -- runtme_ns
  SELECT 'é', runtme_ns FROM kwork"
fails 'did you mean start_ns?' 'SELECT k.start FROM kwork AS k'
fails 'did you mean stddev?' 'SELECT stdev(runtime_ns) FROM kwork'
fails 'did you mean ev_softirq_entry?' 'SELECT * FROM ev_softirq_enrty'
fails 'did you mean ev_softirq_entry?' 'SELECT * FROM kwork, softirq_entry'
fails 'did you mean common_cpu?' 'SELECT cpu FROM ev_softirq_entry'
fails 'choose from id, start_ns, end_ns, cpu,' 'SELECT k.duration_ns FROM kwork AS k'
fails 'there is a no-break space (line 1, column 26)' "SELECT 1 FROM kwork WHERE$(printf '\302\240')cpu = 1"
fails 'a curly quote (line 1, column 34)' "SELECT 1 FROM kwork WHERE name = $(printf '\342\200\230RCU\342\200\231')"
fails 'dot commands work only at the prompt' '.mode csv'
echo "SELECT ('NET_RX' REGEXP '(?i)^net') || ('NET_RX' REGEXP '^net') || 'x';" >CASE.SQL
run 0 sql CASE.SQL work.dat
expect_in stdout 10x
fails 'ambiguous column name: cpu (line 1, column 8)' 'SELECT cpu FROM kwork, timeline'
expect_not_in stderr 'did you mean'
# Only SQLite 3.38 and later tell where an error of syntax is.
run_ok sql --csv 'SELECT sqlite_version()' work.dat
if grep -q '^3\.37\.' stdout; then has_places=; else has_places=yes; fi
fails "syntax error${has_places:+ (line 3, column 1)}" 'SELECT name
FROM kwork WHERE
GROUP BY 1'
fails "syntax error${has_places:+ (line 7, column 6)}" '--: setup
SELECT 1;
--: rows
--: [absent] begin
SELECT 2;
--: end
     SELEC 3'
fails '--param p=VALUE' 'SELECT percentile(runtime_ns, :p) FROM kwork'
fails 'from 0 to 100' 'SELECT percentile(runtime_ns, 101) FROM kwork'
fails 'take numbers' 'SELECT median(name) FROM kwork'
run 2 sql <work.dat
expect_in stderr 'no statement'

# Names from a file are data: clashes are settled, and none breaks out of its quotes.
format() {
	printf 'name: %s\nID: %s\nformat:\n' "$1" "$2"
	printf '\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n'
	printf '\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n'
	printf '\tfield:int %s;\toffset:%s;\tsize:4;\tsigned:1;\n' ts 8 cpu 12 CPU 16 select 20
	printf '\nprint fmt: ""\n'
}
format tick 71 >one.format
format tick 72 >two.format
format TICK 73 >three.format
make_trace clash.dat <<'END'
format a one.format
format b-c two.format
format a three.format
1000 cpu=1 a:tick ts=1 cpu=2 CPU=3 select=4
2000 cpu=0 b-c:tick ts=5
3000 cpu=0 a:TICK ts=6
END
gives '1000,1,1,2,3,4' 'SELECT ts, common_cpu, ts_2, cpu, CPU_2, "select" FROM ev_a_tick' clash.dat
gives 'a:TICK,ev_a_TICK_2, a:tick,ev_a_tick, b-c:tick,ev_b_c_tick,' \
	'SELECT event, table_name, short_name FROM event_types ORDER BY 1' clash.dat
gives 6 'SELECT ts_2 FROM ev_a_TICK_2' clash.dat

# In a trace large enough to be read on a second thread, each marker keeps its own text.
awk 'BEGIN { for (i = 1; i <= 8000; i++) print i, "cpu=0 print buf=mark" i }' | make_trace markers.dat --compress none
run_ok sql --csv markers.dat "SELECT count(*) AS intact FROM ev_print WHERE buf = 'mark' || ts"
expect_stdout <<'END'
intact
8000
END
