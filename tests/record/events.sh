#!/bin/sh
# -k and -e resolve to the right events and back end.
# shellcheck source=tests/record/lib.sh
. "${top_srcdir:?}/tests/record/lib.sh"

plan() {
	record 0 --dry-run -k none "$@"
	expect_stdout
}

record 0 --dry-run
expect_stdout <<'END'
back end: ftrace
irq:irq_handler_entry
irq:irq_handler_exit
irq:softirq_raise
irq:softirq_entry
irq:softirq_exit
sched:sched_switch
sched:sched_waking
irq_vectors:irq_work_entry
irq_vectors:local_timer_entry
irq_vectors:irq_work_exit
irq_vectors:local_timer_exit
block:block_rq_issue
block:block_rq_complete
ftrace:print
END
plan -k vector --backend perf <<'END'
back end: perf
irq_vectors:local_timer_entry
irq_vectors:local_timer_exit
END
refuses 1 'no tracepoints for the class hcall' --dry-run -k irq,hcall

# Globs, bare names and systems; an event named twice is recorded once.
plan -k irq -e 'irq:*_exit, sched_switch' -e irq_handler_exit -e block --filter 'dev == 8' <<'END'
back end: ftrace
irq:irq_handler_exit
irq:softirq_exit
sched:sched_switch
block:block_rq_complete filter=dev == 8
block:block_rq_issue filter=dev == 8
irq:irq_handler_entry
END

core_pmu cpu 4
plan -e cycles:u,cs,r1a8,LLC-load-misses,tsc,cpu/cycles,period=7/kpp -e 'cpu/event=0x1c0,umask=2,inv,name=mine/' <<'END'
back end: perf
cycles:u type=0 config=0x0 freq=4000 exclude_kernel
cs type=1 config=0x3 period=1
r1a8 type=4 config=0x1a8 freq=4000
LLC-load-misses type=3 config=0x10002 freq=4000
msr/tsc/ type=11 config=0x0 freq=4000
cpu/cycles,period=7/kpp type=0 config=0x0 period=7 exclude_user precise=2
mine type=4 config=0x1008002c0 freq=4000
END
plan -e imc/cas_count_read/ -e hv_24x7/busy,core=2/ -e power/energy-pkg/ -c 9 <<'END'
back end: perf
uncore_imc_0/cas_count_read/ type=20 config=0x304 period=9
uncore_imc_1/cas_count_read/ type=21 config=0x304 period=9
hv_24x7/busy,core=2/ type=30 config=0x800020000 period=9
power/energy-pkg/ type=12 config=0x2 period=9
END

# Only a leader samples. One that is also in a class is recorded once, at every hit.
plan -k sched -F 99 -e '{cycles,instructions}:S,{sched:sched_switch,cpu/event=1,umask=1/,sched_waking}:S' <<'END'
back end: perf
cycles type=0 config=0x0 freq=99 read
  instructions type=0 config=0x1 read
sched:sched_switch read
  cpu/event=1,umask=1/ type=4 config=0x101 read
  sched:sched_waking read
sched:sched_waking
END

bad() {
	refuses "$1" "$2" --dry-run -e "$3"
}
bad 1 "no event 'sched:nothing': --list shows" sched:nothing
bad 1 "no event 'cylces'" cylces
bad 1 "no PMU or event 'gpu'" gpu/busy/
bad 1 "cpu has no event or term 'umsk'" cpu/umsk=1/
expect_in stderr 'event, inv, ldlat, umask, config'
bad 1 'term umask: 0x100 does not fit in 8 bits' cpu/umask=256/
bad 1 'busy needs a value: add ,core=NUMBER' hv_24x7/busy/
bad 2 'term event needs a number' cpu/event=x/
bad 2 'need a closing /' cpu/event=1
bad 2 'the modifiers are' cpu/event=1/z
bad 2 'a group is' '{cycles,cs'
bad 2 'a group is' '{cycles,{cs}}'
bad 2 'a name is missing' 'cycles,'
bad 2 'a name is missing' '{}'
bad 2 'named twice' 'sched_switch,{sched_switch,cs}:S'

rm -r sys/bus/event_source/devices/cpu
make_hybrid
plan -e cycles,cpu_core/branch-misses/,mem-loads,cs -e '{sched_switch,instructions}:S' <<'END'
back end: perf
cpu_atom/cycles/ type=0 config=0xa00000000 freq=4000
cpu_core/cycles/ type=0 config=0x400000000 freq=4000
cpu_core/branch-misses/ type=0 config=0x400000005 freq=4000
cpu_core/mem-loads/ type=4 config=0x1cd config1=0x3 freq=4000
cs type=1 config=0x3 period=1
sched:sched_switch read
  cpu_atom/instructions/ type=10 config=0xc0 read
sched:sched_switch read
  cpu_core/instructions/ type=4 config=0xc0 read
END

# A kernel before 4.3.
sed -i /sched_waking/d tracefs/available_events
plan -k sched <<'END'
back end: ftrace
sched:sched_switch
sched:sched_wakeup
END
