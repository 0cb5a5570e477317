#!/bin/sh
# The classes function, timerlat and osnoise.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# expect_sums 'FILE...' CLASS [OPTION]...: the report has the name, count, total and self time on stdin.
expect_sums() {
	cat >sums
	files=$1
	shift
	for file in $files; do
		run_ok report --csv -s name -i "$file" -k "$@"
		sed 1d stdout | cut -d, -f2,5-7 | diff -u sums - >&2 || fail "$command_line: wrong sums"
	done
}

# walk calls read, which calls walk again. The exit of `early` has no entry. The kernel's clock is another.
make_both calls <<'END'
symbol 0x1000 walk
symbol 0x2000 read
symbol 0x3000 early
symbol 0x4000 end
10000 cpu=0 tid=7 funcgraph_entry func=0x1000 depth=1
11000 cpu=0 tid=7 funcgraph_entry func=0x2000 depth=2
12000 cpu=0 tid=7 funcgraph_entry func=0x1000 depth=3
15000 cpu=0 tid=7 funcgraph_exit func=0x1000 depth=3 calltime=0xa000 rettime=0xabb8
17000 cpu=0 tid=7 funcgraph_exit func=0x2000 depth=2 calltime=40000 rettime=45500
20000 cpu=0 tid=7 funcgraph_exit func=0x1000 depth=1 calltime=39000 rettime=48000
21000 cpu=0 tid=7 funcgraph_exit func=0x3000 depth=0 calltime=30000 rettime=50000
END
run_ok import calls.dat -o calls.db
cat >kernel.txt <<'END'
# tracer: function_graph
 0.000010 |   0)  app-7  |               |    walk() {
 0.000011 |   0)  app-7  |               |      read [ext4]() {
 0.000012 |   0)  app-7  |   3.000 us    |        walk(depth=2); /* ret=0x0 */
 0.000017 |   0)  app-7  |   5.500 us    |      }
 0.000020 |   0)  app-7  |   9.000 us    |    } /* walk */
 0.000021 |   0)  app-7  | + 20.000 us   |  } /* early */
END
cut -d'|' -f2- kernel.txt | sed 's/app-7  |//' >untimed.txt
cat >report.txt <<'END'
app-7 [000] 0.000010: funcgraph_entry:                   |    walk() { (1)
app-7 [000] 0.000011: funcgraph_entry:                   |      read() {
app-7 [000] 0.000012: funcgraph_entry:        3.000 us   |        walk(); (ret=0x0) (3)
app-7 [000] 0.000017: funcgraph_exit:         5.500 us   |      } (ret=0x0)
app-7 [000] 0.000020: funcgraph_exit:         9.000 us   |    }
app-7 [000] 0.000021: funcgraph_exit:       + 20.000 us  |  } /* early */
END
cat >raw.txt <<'END'
app-7 [000] 0.000010: funcgraph_entry: func=walk depth=1
app-7 [000] 0.000011: funcgraph_entry: --> read (2)
app-7 [000] 0.000012: funcgraph_entry: func=walk depth=3
app-7 [000] 0.000015: funcgraph_exit:  func=walk depth=3 overrun=0 calltime=1000 rettime=1bb8
app-7 [000] 0.000017: funcgraph_exit:  <-- read (2) (start: 1000  end: 257c) over: 0
app-7 [000] 0.000020: funcgraph_exit:  func=walk calltime=0x1000 rettime=0x3328 overrun=0x0 depth=1
app-7 [000] 0.000021: funcgraph_exit:  func=early depth=0 overrun=0 calltime=1000 rettime=5e20
END
expect_sums 'calls.dat calls.db kernel.txt report.txt raw.txt untimed.txt' function <<'END'
early,1,20000,
read,1,5500,2500
walk,2,9000,6500
END
expect_in stderr 'no true start'
run 1 report untimed.txt
expect_in stderr 'does not count time'

# The inner call counts in full where the window leaves the outer one out.
expect_sums 'calls.dat calls.db' function --time 0.000011,0.000018 <<'END'
read,1,5500,2500
walk,1,3000,3000
END

# With no column of durations, the time stamps give them, but none for a call of one line.
cut -d'|' -f1,2,4 kernel.txt >bare.txt
expect_sums bare.txt function <<'END'
read,1,6000,
walk,1,10000,4000
END

# The kernel's figure for a call holds across a gap, but what ran inside it is unknown.
sed '/^15000/s/.*/15000 cpu=0 lost/' calls.script | make_trace lossy.dat
expect_sums lossy.dat function -n read <<'END'
read,1,5500,
END

cat >noise.txt <<'END'
# tracer: timerlat
  <idle>-0 [000] d.h1. 1.000100: #1     context    irq timer_latency       900 ns
  <idle>-0 [000] d.h1. 1.000100: timerlat_sample: timer_latency=900 seqnum=1 context=0
  <idle>-0 [000] d.h1. 1.000110: irq_noise: virtio0:rx:25 start 7.000100000 duration 4000 ns
  <idle>-0 [000] d.s1. 1.000120: softirq_noise:    TIMER:1 start 7.000110000 duration 3000 ns
  <idle>-0 [000] d.Z1. 1.000125: nmi_noise: start 7.000120000 duration 500 ns
   a:b c-9 [000] d..3. 1.000130: thread_noise:    a:b c:9 start 7.000120000 duration 2000 ns
timerlat-8 [000] ..... 1.000140: timerlat_sample: timer_latency=40900 seqnum=1 context=1
timerlat-8 [000] ..... 1.000140: #1     context thread timer_latency     40900 ns
timerlat-8 [000] ..... 1.000150: #1     context user-ret timer_latency     50900 ns
  <idle>-0 [000] d.h1. 1.001100: timerlat: seq:2	context:0	timer_latency:100
 osnoise-6 [000] ..... 1.002000: 1000000        190  99.98100       9     18      0   1007     18      1
END
expect_sums noise.txt timerlat <<'END'
irq,2,1000,
thread,1,40900,
user,1,50900,
END
# The field `start` is on another clock, so the event's own time places the noise.
expect_on noise.txt sql --csv "SELECT label, start_ns, runtime_ns, tid FROM spans WHERE class = 'osnoise'" <<'END'
label,start_ns,runtime_ns,tid
(o)virtio0:rx:25,1000106000,4000,0
(o)TIMER:1,1000117000,3000,0
(o)nmi,1000124500,500,0
(o)a:b c,1000128000,2000,9
END
expect_not_in stderr understood
expect_on noise.txt sql --csv 'SELECT runtime, noise, max_sample, irq_count FROM ev_osnoise' <<'END'
runtime,noise,max_sample,irq_count
1000000,190,9,1007
END
