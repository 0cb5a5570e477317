#!/bin/sh
# Wrong usage and failures before the start each get one message, and touch no file.
# shellcheck source=tests/record/lib.sh
. "${top_srcdir:?}/tests/record/lib.sh"

record 0 --version
expect_in stdout 'kwork-record '
record 0 --help
expect_in stdout 'Classes: irq softirq workqueue sched hcall vector nmi tasklet timer hrtimer'
grep -o -e '--[a-z-]*' stdout | sort -u | while read -r option; do
	sed 's/\\-/-/g' "$top_srcdir/docs/kwork-record.1" | grep -qF -e "$option" ||
		fail "the man page lacks $option"
done

misuse() {
	message=$1
	shift
	refuses 2 "$message" --dry-run "$@"
}
misuse "unknown option '--colour'" --colour
misuse "did you mean '--duration'" --duraton 1
misuse '--sy is ambiguous: it may be --sysfs or --sync' --sy
misuse 'unknown option -Y' -Y
misuse '--output needs a value' -o
misuse '--quiet takes no value' --quiet=yes
misuse "unknown class 'irqs'; did you mean 'irq'?" -k irqs
misuse 'choose from irq, softirq, workqueue' -k everything
misuse 'names no class' -k ,
misuse 'leaves nothing to record' -k none
misuse "'dtrace' is neither ftrace nor perf" --backend dtrace
misuse "'lz4' is not zstd, zlib or none" --compression lz4
misuse "'20' is not a number from 1 to 19" -z 20
misuse "zlib's highest level is 9" --compression zlib -z 10
misuse 'perf.data cannot hold zlib' --compression zlib -e cs
misuse "'0' is not a time above 0" -d 0
misuse "'soon' is not a time" -d soon
misuse 'the shortest is 1ms' --interval 10us
misuse "'2-' is not a list of CPUs" -C 2-
misuse "'x' is not a number" -p 1,x
misuse "'4X' is not a size" -m 4X
misuse "'-4M' is not a size" -m -4M
misuse 'a bare number is bytes' -m 64
misuse 'is outside 4K to 1024G' --ring 99999999999999999999G
misuse 'leave out -m' --ring 1M -m 1M
misuse 'either -F or -c' -F 1 -c 1 -e cs
misuse '-F and -c apply to software and PMU events' -F 100
misuse 'must follow an -e' --filter 'a == 1'
misuse '--filter applies to tracepoints only' -e cs --filter 'a == 1'
misuse 'cs needs the perf back end' --backend ftrace -e cs
refuses 2 '--list takes one pattern' --list a b
record 0 --dry-run -a -g -q -d 1.5 --interval 200ms -m 16MiB -C 0,2-3 -p 1,2 -z 19 --sync -o out ls -Y

echo precious >trace.dat
refuses 127 'cannot run no-such-program: No such file' -- no-such-program
refuses 126 'cannot run ./trace.dat: Permission denied' -- ./trace.dat
refuses 1 'cannot create missing/out' -o missing/out
refuses 1 'sys is a folder' -o sys
refuses 1 'CPU 4 is not online' -C 3-4
# A second -C adds to the first.
refuses 1 'CPU 4 is not online' -C 4 -C 0
refuses 1 'give a smaller --ring' --ring 1024G
refuses 1 'mount -t tracefs nodev' --tracefs sys
refuses 1 'cannot make an ftrace instance' -- touch ran
refuses 1 'not a journal' --recover trace.dat
[ ! -e ran ] || fail "the command ran without a recording"
[ "$(cat trace.dat*)" = precious ] || fail "a failed start moved trace.dat"
