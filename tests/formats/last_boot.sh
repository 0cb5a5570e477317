#!/bin/sh
# A buffer from the boot before the one whose symbols the trace.dat has.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# The kernel lay 2 MiB higher, and "moved" lay where "fresh" is now. "gone" is no longer loaded.
cat >common.script <<'END'
symbol 0xffffffff81000000 _text
symbol 0xffffffff81100000 real_work
symbol 0xffffffff81100100 next_work
symbol 0xffffffff81300000 decoy
symbol 0xffffffffc0000040 fresh_work fresh
symbol 0xffffffffc0100040 fresh_more fresh
symbol 0xffffffffc0200040 moved_work moved
printk 0xffffffff81500000 "Rescheduling interrupts"
1000 cpu=0 instance=old workqueue_execute_start work=8 function=0xffffffff81300000
2000 cpu=0 instance=old workqueue_execute_end work=8
3000 cpu=0 instance=old workqueue_execute_start work=8 function=0xffffffffc0000040
4000 cpu=0 instance=old workqueue_execute_end work=8
5000 cpu=0 instance=old workqueue_execute_start work=8 function=0xffffffffc0100040
6000 cpu=0 instance=old workqueue_execute_end work=8
7000 cpu=0 instance=old ipi_entry reason=0xffffffff81700000
END
places='option 24 "old:ffffffff81200000\x09[kernel]\nffffffffc0000000\x09moved\nffffffffc0100000\x09gone\n\x00"'

# with LINE...: makes in.dat.
with() {
	printf '%s\n' "$@" | cat common.script - | make_trace in.dat --compress none
}

expect_names() {
	file=$1
	shift
	expect_rows "$file" "SELECT name FROM kwork WHERE class = 'workqueue' ORDER BY start_ns" "$@"
}

# The section of modules is planted in an unknown option, and option 25 is then pointed at it.
modules='fresh 4096 0 - Live 0xffffffffc0000000\nmoved 8192 1 a,b, Live 0xffffffffc0200000 (O)\n'
section='option 999 "MARK\x19\x00\x00\x00\x00\x00\x00\x00\x55\x00\x00\x00\x00\x00\x00\x00'$modules'"'
with "$places" "$section"
offset=$(($(offset_of in.dat MARK) + 4))
with "$places" "$section" \
	"$(printf 'option 25 "\\x%02x\\x%02x\\x00\\x00\\x00\\x00\\x00\\x00"' $((offset % 256)) $((offset / 256)))"
run_ok convert in.dat -o copy.dat
run_ok convert in.dat -o copy.data
run_ok import in.dat -o in.db
for input in in.dat copy.dat copy.data in.db; do
	expect_names "$input" real_work moved_work 0xffffffffc0100040
	expect_rows "$input" 'SELECT reason FROM ev_ipi_entry' 'Rescheduling interrupts'
done

with "$places"
expect_names in.dat real_work 0xffffffffc0000040 0xffffffffc0100040
printf 'ffffffff85000000 T _text\nffffffff85100000 t from_outside\n' >kallsyms
run_ok report --csv --kallsyms kallsyms in.dat
expect_in stdout from_outside

with 'option 24 "old:text delta:\x09-2097152\ndata delta:\x09-2097152\n\x00"'
expect_names in.dat real_work 0xffffffffc0000040 0xffffffffc0100040

# The option is about an instance with no events.
with 'option 24 "other:ffffffff81200000\x09[kernel]\n\x00"'
expect_names in.dat decoy fresh_work fresh_more

with "$places" '8000 cpu=0 softirq_entry vec=3'
expect_names in.dat 0xffffffff81300000 0xffffffffc0000040 0xffffffffc0100040
expect_in stderr 'events of two boots'

sed -i /_text/d common.script
with "$places"
expect_names in.dat 0xffffffff81300000 0xffffffffc0000040 0xffffffffc0100040
expect_in stderr 'its symbols are not used'
