#!/bin/sh
# --pair: a class of the user's own.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# format SYSTEM NAME ID FIELD...: declares an event of 8-byte fields.
format() {
	echo "format $1 $2.format"
	file=$2.format
	printf 'name: %s\nID: %s\nformat:\n' "$2" "$3" >"$file"
	shift 3
	printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:0;\n' 'unsigned short common_type' 0 2 \
		'unsigned char common_flags' 2 1 'unsigned char common_preempt_count' 3 1 \
		'int common_pid' 4 4 >>"$file"
	offset=8
	for field; do
		printf '\tfield:u64 %s;\toffset:%s;\tsize:8;\tsigned:0;\n' "$field" $offset >>"$file"
		offset=$((offset + 8))
	done
	printf '\nprint fmt: ""\n' >>"$file"
}

{
	format block issue 101 dev sector
	format block complete 102 dev sector
	format raw_syscalls sys_enter 103 id
	format raw_syscalls sys_exit 104 nr
	cat <<'END'
500 cpu=1 complete dev=1 sector=5
1000 cpu=0 issue dev=1 sector=23
1100 cpu=0 issue dev=12 sector=3
1200 cpu=0 tid=7 sys_enter id=0
1250 cpu=1 tid=8 sys_enter id=1
1300 cpu=1 tid=8 sys_exit nr=1
1400 cpu=1 complete dev=12 sector=3
1500 cpu=1 tid=7 sys_exit nr=0
1550 cpu=1 irq_handler_entry irq=24 name=nvme0
1600 cpu=1 irq_handler_exit irq=24 ret=1
2000 cpu=1 complete dev=1 sector=23
3000 cpu=0 issue dev=1 sector=9
3100 cpu=0 issue dev=1 sector=9
3150 cpu=0 complete dev=1 sector=9
4000 cpu=0 issue dev=1 sector=10
END
} | make_all io
requests=block:issue,complete,dev+sector

run_all io timehist --pair $requests --csv
expect_columns start_ns,end_ns,cpu,class,name,runtime_ns <<'END'
1100,1400,0,pair,issue,300
1000,2000,0,pair,issue,1000
3100,3150,0,pair,issue,50
END
expect_in stderr 'lack of a start or an end: 3 spans'
run_all io report --pair $requests --csv
echo issue,0,3,1350,1000,1000,2 | expect_columns name,cpu,count,total_ns,max_ns,max_start_ns,incomplete
run_all io report --pair $requests --time 0.00000105, --csv
echo 2,350 | expect_columns count,total_ns
expect_in stderr 'crossing an edge of --time: 1 span'
run_all io hist --pair $requests --pair-by dev -n issue:12 --csv
echo issue:12,256,1 | expect_columns name,from_ns,count
run_all io timehist --pair $requests --min 1us
expect_in stdout '(p)issue'
[ "$(wc -l <stdout)" = 4 ] || fail "--min: $(cat stdout)"

# With no key, the task must be the same, on whichever CPU.
run_all io timehist --pair sys_enter,sys_exit --pair-by id --csv
expect_columns name,runtime_ns <<'END'
sys_enter:1,50
sys_enter:0,300
END
run_all io timehist --pair sys_enter,sys_exit,cpu --csv
echo 1250,50 | expect_columns start_ns,runtime_ns
run_all io timehist -k irq --pair sys_enter,sys_exit,id=nr --pair $requests --csv
expect_columns end_ns,name <<'END'
1300,sys_enter
1400,issue
1500,sys_enter
1600,nvme0
2000,issue
3150,issue
END
# One event as both ends gives the time from each to the next.
run_all io timehist --pair issue,issue,cpu --csv
printf '%s\n' 100 1900 100 900 | expect_columns runtime_ns

echo 'pair issue runtime max < 1us' >budget
run 3 check budget --pair $requests io.db
run 2 check budget io.db
run_ok diff --pair $requests --csv io.data io.db
echo issue,3,3 | expect_columns name,a_count,b_count

# SQL has the pairs in the view spans, and never in kwork.
run_all io sql --csv --pair $requests --pair-by dev \
	"SELECT class, name, start_ns, end_ns, runtime_ns, task FROM spans WHERE class <> 'syscall' ORDER BY id"
expect_columns class,name,start_ns,end_ns,runtime_ns <<'END'
pair,issue,,500,
pair,issue:12,1100,1400,300
pair,issue:1,1000,2000,1000
pair,issue:1,3000,,
pair,issue:1,3100,3150,50
pair,issue:1,4000,,
END
run_all io sql --csv --pair $requests 'SELECT class FROM kwork'
echo irq | expect_columns class
run_all io sql --csv --pair sys_enter,sys_exit --time 0.00000124, \
	"SELECT tid, runtime_ns FROM spans WHERE class = 'pair'"
echo 8,50 | expect_columns tid,runtime_ns
for input in io.dat io.db; do
	run_ok export --pair $requests --table spans -o "out-$input" $input
	[ "$(grep -c ',pair,issue,' "out-$input/spans.csv")" = 6 ] || fail "export of $input"
done

# An import keeps them. They show only if asked for, and another --pair takes their place.
run_ok import --pair $requests -o paired.db io.dat
run_ok sql --pair $requests 'SELECT * FROM spans' io.dat
mv stdout raw
run_ok sql 'SELECT * FROM spans' paired.db
expect_stdout <raw
run_ok report -k pair --time 0.00000105, --csv paired.db
echo issue,2,350 | expect_columns name,count,total_ns
run_ok report -k all --csv paired.db
echo nvme0 | expect_columns name
run_ok timehist --pair sys_enter,sys_exit --csv paired.db
printf '%s\n' 50 300 | expect_columns runtime_ns
run 2 report -k pair io.db
expect_in stderr 'give --pair'
run 1 explain -k softirq,pair paired.db
expect_in stderr 'holds no CPU'
run 1 import --pair issue,complete,sectr -o never.db io.dat
[ ! -e never.db ] || fail 'a failed import left a database'

run 1 report --pair isue,complete io.dat
expect_in stderr "did you mean 'issue'"
run 1 report --pair issue,complete,sectr io.db
expect_in stderr "did you mean 'sector'"
for bad in issue ',complete' 'issue,complete,' issue,complete,dev=; do
	run 2 report --pair "$bad" io.dat
done
run 2 report --pair-by dev io.dat

# A gap on any CPU may hide the true end, unless the key holds the pair to one CPU.
{
	echo '900 cpu=1 softirq_raise vec=1'
	echo '1000 cpu=0 softirq_entry vec=3'
	echo '1500 cpu=1 lost count=3'
	echo '1500 cpu=1 softirq_raise vec=1'
	echo '2000 cpu=0 softirq_exit vec=3'
	echo '3000 cpu=0 softirq_entry vec=3'
	echo '3100 cpu=0 softirq_exit vec=3'
	echo '4000 cpu=0 softirq_entry vec=3'
	echo '5000 cpu=0 lost count=2'
	echo '5000 cpu=0 softirq_exit vec=3'
} | make_all gaps
run_all gaps timehist --pair softirq_entry,softirq_exit,vec --csv
echo 100 | expect_columns runtime_ns
run_all gaps timehist --pair softirq_entry,softirq_exit,cpu --csv
printf '%s\n' 1000 100 | expect_columns runtime_ns

# On a real trace, pairing a built-in class's events gives that class's runs.
run_ok timehist -k softirq --csv "$samples/arm32-kwork.trace.dat"
cut -d, -f1-3,7 stdout | sed 1d >builtin
[ "$(wc -l <builtin)" -gt 1000 ] || fail 'too few softirqs'
run_ok timehist --pair softirq_entry,softirq_exit,cpu+vec --csv "$samples/arm32-kwork.trace.dat"
expect_columns start_ns,end_ns,cpu,runtime_ns <builtin

# An event that a tracker takes can be paired as well, and the key may be text.
{
	wake 1000 0 worker:9 1
	switch 1400 1 idle 0 worker:9
} | make_all sched
run_all sched sql --csv --pair sched_waking,sched_switch,comm=next_comm --pair-by comm \
	'SELECT name, runtime_ns, (SELECT delay_ns FROM wakeups) AS delay_ns FROM spans'
echo sched_waking:worker,400,400 | expect_columns name,runtime_ns,delay_ns

# An event that two buffers recorded would pair with its copies.
make_trace twice.dat <<'END'
100 cpu=0 softirq_entry vec=3
101 cpu=0 instance=b softirq_entry vec=3
200 cpu=0 softirq_exit vec=3
END
run_ok import -o twice.db twice.dat
for input in twice.dat twice.db; do
	run 1 report --pair softirq_entry,softirq_exit $input
	expect_in stderr 'would pair with its copies'
done

# A database of the first release has no table of spans, and pairs all the same.
gzip -dc "$top_srcdir/tests/compat/0.1/schema-1.db.gz" >old.db
run_ok timehist -k softirq --csv old.db
cut -d, -f1-3,7 stdout | sed 1d >builtin
[ -s builtin ] || fail 'no softirqs'
run_ok timehist --pair softirq_entry,softirq_exit,cpu+vec --csv old.db
expect_columns start_ns,end_ns,cpu,runtime_ns <builtin

# A pointer to a kernel string names a pair by its text, and the thread may be part of a key.
make_all ipi <<'END'
printk 0xffffa000 "Rescheduling interrupts"
100 cpu=0 tid=7 ipi_entry reason=0xffffa000
110 cpu=1 tid=8 ipi_entry reason=0xffffa000
130 cpu=0 tid=7 ipi_exit reason=0xffffa000
END
for key in tid+reason common_task; do
	run_all ipi timehist --pair "ipi_entry,ipi_exit,$key" --pair-by reason --csv
	echo 'ipi_entry:Rescheduling interrupts,30' | expect_columns name,runtime_ns
done

# The samples of counters have values of their own.
make_trace counters.data <<'END'
100 cpu=0 tid=7 ip=0x10 period=5 cycles
130 cpu=0 tid=8 ip=0x20 period=6 instructions
150 cpu=0 tid=8 ip=0x10 period=6 instructions
END
run_ok report --pair cycles,instructions,ip+in_user --pair-by period --csv counters.data
expect_in stdout 'cycles:5,'
run_ok sql --csv --pair cycles,instructions,ip 'SELECT max(runtime_ns) AS ns FROM spans' counters.data
echo 50 | expect_columns ns

# A pointer is shown as its symbol, or in hexadecimal. So is an integer that the kernel prints as a pointer.
make_all pointers <<'END'
symbol 0xffffffff81001000 first
symbol 0xffffffff81002000 second
symbol 0xffffffff81003000 _etext
100 cpu=0 tid=7 tasklet_entry tasklet=0xffff888000000040 func=0xffffffff81001000
110 cpu=0 tid=7 tasklet_exit tasklet=0xffff888000000040 func=0xffffffff81001000
120 cpu=0 tid=7 print ip=0xffffffff81002010 buf=x
130 cpu=0 tid=7 softirq_entry vec=1
END
printf 'ffffffff8100%s000 T %s\n' 1 first 2 second 3 _etext >pointers.kallsyms
for expected in tasklet_entry,tasklet_exit,func,first tasklet_entry,tasklet_exit,tasklet,0xffff888000000040 \
	print,softirq_entry,ip,second@0xffffffff81002010 tasklet_entry,tasklet_exit,ts,100; do
	events=${expected%,*,*} field=${expected#*,*,}
	run_all pointers timehist --kallsyms pointers.kallsyms --pair "$events" --pair-by "${field%,*}" --csv
	echo "${events%,*}:${field#*,}" | expect_columns name
done

# The ids of sources are the same whether a trace is paired, or the database that was imported from it.
run_ok import pointers.dat -o plain.db
run_ok import --pair print,softirq_entry pointers.dat -o paired.db
ids='SELECT id, class, name FROM sources UNION ALL SELECT source, class, name FROM spans'
run_ok sql --csv --pair tasklet_entry,tasklet_exit "$ids" pointers.dat
expect_in stdout pair,tasklet_entry
cp stdout raw.csv
expect_on 'plain.db paired.db' sql --csv --pair tasklet_entry,tasklet_exit "$ids" <raw.csv
