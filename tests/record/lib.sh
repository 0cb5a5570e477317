# shellcheck shell=sh
# A made-up tracefs and sysfs, so that these tests need no privilege and trace nothing.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

mkdir tracefs
cat >tracefs/available_events <<'END'
sched:sched_wakeup
sched:sched_waking
sched:sched_switch
irq:irq_handler_entry
irq:irq_handler_exit
irq:softirq_raise
irq:softirq_entry
irq:softirq_exit
irq_vectors:vector_alloc
irq_vectors:local_timer_entry
irq_vectors:local_timer_exit
irq_vectors:irq_work_entry
irq_vectors:irq_work_exit
block:block_rq_issue
block:block_rq_complete
END

# pmu NAME TYPE [FILE=TEXT]...
pmu() {
	folder=sys/bus/event_source/devices/$1
	mkdir -p "$folder/format" "$folder/events"
	echo "$2" >"$folder/type"
	shift 2
	for file; do echo "${file#*=}" >"$folder/${file%%=*}"; done
}

core_pmu() {
	pmu "$@" format/event=config:0-7,32-35 format/umask=config:8-15 format/inv=config:23 \
		format/ldlat=config1:0-15 events/cpu-cycles=event=0x3c events/instructions=event=0xc0
}

mkdir -p sys/devices/system/cpu
echo 0-3 | tee sys/devices/system/cpu/online >sys/devices/system/cpu/possible
pmu software 1
pmu msr 11 format/event=config:0-63 events/tsc=event=0x00
pmu power 12 cpumask=0 format/event=config:0-7 events/energy-pkg=event=0x02 \
	events/energy-pkg.scale=2.3283064365386962890625e-10 events/energy-pkg.unit=Joules
for unit in 0 1; do
	pmu uncore_imc_$unit 2$unit cpumask=0 format/event=config:0-7 format/umask=config:8-15 \
		events/cas_count_read=event=0x04,umask=0x03
done
pmu hv_24x7 30 cpumask=0 format/offset=config:32-63 format/core=config:16-31 'events/busy=offset=0x8,core=?'

make_hybrid() {
	core_pmu cpu_core 4 cpus=0-1 events/mem-loads=event=0xcd,umask=0x1,ldlat=3
	core_pmu cpu_atom 10 cpus=2-3
}

# record STATUS ARGUMENT...: as run, for kwork-record on the made-up trees.
record() {
	wanted_status=$1
	shift
	command_line="kwork-record $*"
	status=0
	"$top_builddir/kwork-record" --tracefs tracefs --sysfs sys "$@" >stdout 2>stderr || status=$?
	[ "$status" = "$wanted_status" ] || fail "$command_line: status $status, not $wanted_status"
}

# refuses STATUS MESSAGE ARGUMENT...: one line on stderr, and nothing else.
refuses() {
	refusal=$1 message=$2
	shift 2
	record "$refusal" "$@"
	expect_in stderr "$message"
	if [ -s stdout ] || [ "$(wc -l <stderr)" != 1 ]; then fail "$command_line: not one message"; fi
}
