#!/bin/sh
# report, latency and timehist on a trace small enough to check by eye, in both formats and imported.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both work <"$top_srcdir/tests/analyze/work.script"
run_ok import work.data -o work.db

names() {
	[ "$(cut -d, -f2 stdout | tr '\n' ' ')" = "name $1 " ] || fail "$command_line: $(cat stdout)"
}

for input in work.data work.dat work.db; do
	run_ok report --csv $input
	expect_stdout <<-'END'
		class,name,num,cpu,count,total_ns,self_ns,max_ns,max_start_ns,max_end_ns,incomplete,handled
		workqueue,vmstat_update,,1,1,4000000,2000000,4000000,1006000000,1010000000,0,
		softirq,NET_RX,3,0,1,3000000,2500000,3000000,1001300000,1004300000,0,
		irq,eth0,24,0,2,700000,700000,500000,1002000000,1002500000,0,2
		softirq,TIMER,1,1,3,300000,300000,100000,1012000000,1012100000,1,
		workqueue,flush_to_ldisc,,0,1,250000,250000,250000,1011000000,1011250000,0,
	END
	expect_in stderr 'left out as incomplete, for lack of a start or an end: 1 run'

	run_ok report -S -k irq,softirq -C 0 $input
	expect_stdout <<'END'

  Kwork Name                     | Cpu  | Total Runtime | Count     | Max runtime   | Max runtime start   | Max runtime end     |
 --------------------------------------------------------------------------------------------------------------------------------
  (s)NET_RX:3                    | 0000 |      3.000 ms |         1 |      3.000 ms |          1.001300 s |          1.004300 s |
  eth0:24                        | 0000 |      0.700 ms |         2 |      0.500 ms |          1.002000 s |          1.002500 s |
 --------------------------------------------------------------------------------------------------------------------------------
  Total count            :         3
  Total runtime   (msec) :     3.700 (112.121% of one CPU)
  Total time span (msec) :     3.300
 --------------------------------------------------------------------------------------------------------------------------------

END

	run_ok latency --csv $input
	expect_stdout <<-'END'
		class,name,num,cpu,count,total_ns,avg_ns,max_ns,max_start_ns,max_end_ns
		workqueue,vmstat_update,,1,1,1000000,1000000,1000000,1005000000,1006000000
		softirq,TIMER,1,1,1,400000,400000,400000,1014600000,1015000000
		softirq,NET_RX,3,0,1,200000,200000,200000,1001100000,1001300000
	END

	run_ok latency --raise last -n NET_RX $input
	expect_stdout <<'END'

  Kwork Name                     | Cpu  | Avg delay     | Count     | Max delay     | Max delay start     | Max delay end       |
 --------------------------------------------------------------------------------------------------------------------------------
  (s)NET_RX:3                    | 0000 |      0.150 ms |         1 |      0.150 ms |          1.001150 s |          1.001300 s |
 --------------------------------------------------------------------------------------------------------------------------------

END

	# Runs are listed as they end. A raise before the window gives no delay.
	run_ok timehist --time 1.0012,1.0101 $input
	sed -i 's/ *$//' stdout
	expect_stdout <<'END'
 Runtime start      Runtime end        Cpu     Kwork name                      Runtime     Delaytime
                                               (TYPE)NAME:NUM                  (msec)      (msec)
 -----------------  -----------------  ------  ------------------------------  ----------  ----------
          1.002000           1.002500  [0000]  eth0:24                              0.500
          1.001300           1.004300  [0000]  (s)NET_RX:3                          3.000
          1.006000           1.010000  [0001]  (w)vmstat_update                     4.000       1.000
END
	expect_in stderr 'left out for crossing an edge of --time: 1 run'

	run_ok timehist --csv -n NET_RX $input
	expect_stdout <<-'END'
		start_ns,end_ns,cpu,class,name,num,runtime_ns,delay_ns,self_ns
		1001300000,1004300000,0,softirq,NET_RX,3,3000000,200000,2500000
	END

	run_ok --csv -s count $input
	names 'TIMER eth0 NET_RX vmstat_update flush_to_ldisc'
	run_ok --csv -s 'count max' $input
	names 'TIMER eth0 vmstat_update NET_RX flush_to_ldisc'
	run_ok --csv -s count,count -k workqueue,softirq $input
	names 'TIMER vmstat_update flush_to_ldisc NET_RX'

	# Both edges are inside the window, to the nanosecond.
	run_ok --csv --time 1.006,1.01 $input
	names vmstat_update
	run_ok --csv --time 1.006000001, $input
	names 'TIMER flush_to_ldisc'
	run_ok --csv --time ,1.009999999 $input
	names 'NET_RX eth0'

	run_ok events --csv -C 1 --time 1.013, $input
	expect_stdout <<-'END'
		event,count
		irq:softirq_entry,3
		irq:softirq_exit,2
		irq:softirq_raise,1
	END

	run_ok info --csv $input
	expect_in stdout 'span_ns,15000000'
	expect_in stdout 'events,25'
	grep -q '^answers,.*report, latency' stdout || fail 'info lists no report'
	grep -q '^cannot_answer,.*hcall' stdout || fail 'info claims hcall'
done

# An edited copy of a query changes the report, and a new column shows in text too.
run_ok queries report -o mine.sql
sed -i 's/^WHERE count > 0$/WHERE count > 2/' mine.sql
run_ok report --query-file mine.sql work.dat
expect_in stdout '(s)TIMER:1                     | 0001 |      0.300 ms'
expect_not_in stdout eth0
sed -i 's/incomplete, handled,/incomplete, total_ns \/ count AS mean_ns,/' mine.sql
run_ok report --query-file mine.sql work.dat
expect_in stdout mean_ns
