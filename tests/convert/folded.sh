#!/bin/sh
# Folded stacks, for flame graphs.
# shellcheck source=tests/convert/common.sh
. "${top_srcdir:?}/tests/convert/common.sh"

make_both run <<'END'
symbol 0xffffffff81000000 outer
symbol 0xffffffff81000100 inner
symbol 0xffffffff81000200 _etext
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm="a;b\nc"
2000 cpu=0 stack=0xffffffff81000110,0xffffffff81000010 softirq_entry vec=3
2100 cpu=0 irq_handler_entry irq=24 name=eth0
2150 cpu=0 irq_handler_exit irq=24
2400 cpu=0 softirq_exit vec=3
3000 cpu=0 softirq_entry vec=3
3020 cpu=0 softirq_exit vec=3
4000 cpu=0 stack=0xffffffff81000010 sched_switch prev_pid=7 prev_comm="a;b\nc" prev_state=2 next_pid=0
4700 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm="a;b\nc"
4705 cpu=0 sched_switch prev_pid=7 prev_comm="a;b\nc" next_pid=0
END
run_ok import run.dat -o run.db
for file in run.data run.dat run.db; do
	run_ok convert $file --to folded
	expect_stdout <<'END'
a:b\nc 2585
a:b\nc;(s)NET_RX:3 20
a:b\nc;eth0:24 50
a:b\nc;outer;inner;(s)NET_RX:3 350
END
	run_ok convert $file --to folded --weight offcpu
	expect_stdout <<'END'
a:b\nc;outer;[D] 700
END
	run_ok convert $file --to folded --time 0.000003,0.0000031
	expect_stdout <<'END'
a:b\nc 80
a:b\nc;(s)NET_RX:3 20
END
done

make_trace counts.data <<'END'
symbol 0xffffffff81000000 outer
symbol 0xffffffff81000100 inner
symbol 0xffffffff81000200 _etext
comm 7 "app"
group cycles,instructions
100 cpu=0 tid=7 ip=0xffffffff81000110 stack=0xffffffff81000110,0xffffffff81000010 values=500,900 cycles
200 cpu=0 tid=7 ip=0xffffffff81000120 stack=0xffffffff81000120,0xffffffff81000010 values=600,1200 cycles
300 cpu=0 tid=7 ip=0xffffffff81000010 values=650,1300 cycles
END
run_ok convert counts.data --weight instructions -o out.folded.gz
gzip -dc out.folded.gz >stdout
expect_stdout <<'END'
app;outer 100
app;outer;inner 1200
END
