#!/bin/sh
# Kernel symbols come from the trace or from the user, and never from another kernel.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

events='1000 cpu=0 tid=9 stack=0xffffffff81000210,0xffffffff81000420,0xffffffffc0000010 workqueue_execute_start work=8 function=0xffffffff81000100
2000 cpu=0 tid=9 workqueue_execute_end work=8'
echo "$events" | make_trace bare.dat
printf 'kernel start=0xffffffff81000000 length=0x1000 offset=0xffffffff81000000 build_id=%s\n%s\n' \
	00112233445566778899aabbccddeeff00112233 "$events" | make_trace bare.data
run_ok import bare.data -o bare.db
cat >kallsyms <<'END'
ffffffff81000000 T _text
ffffffff81000100 t vmstat_update
ffffffff81000200 t process_one_work
ffffffff81000400 t worker_thread
ffffffff81001000 T _etext
ffffffffc0000000 t in_module	[demo]
END
gzip -k kallsyms

for input in bare.dat bare.data bare.db; do
	run_ok sql --csv 'SELECT count(stack) FROM kwork' $input
	expect_in stdout 1
	run_ok sql --csv 'SELECT count(common_stack) FROM ev_workqueue_execute_start' $input
	expect_in stdout 1

	run_ok timehist -g $input
	expect_in stdout '(w)0xffffffff81000100'
	expect_in stdout '0xffffffff81000210 <- 0xffffffff81000420'
	expect_in stderr 'Give --kallsyms'

	run_ok timehist -g --kallsyms kallsyms.gz $input
	expect_in stdout '(w)vmstat_update'
	expect_in stdout ' process_one_work <- worker_thread <- in_module'
	expect_not_in stderr kallsyms
	run_ok timehist -g --max-stack 1 --csv --kallsyms kallsyms -n vmstat_update $input
	grep -q ',process_one_work$' stdout || fail "--max-stack: $(cat stdout)"
	run_ok sql --csv 'SELECT symbol, offset, module, ksym(address) FROM stacks WHERE depth = 2' \
		--kallsyms kallsyms $input
	expect_in stdout 'in_module,16,demo,in_module'

	sed 's/81000100/810000c0/' kallsyms >other
	run_ok report --kallsyms other $input
	expect_in stdout '(w)0xffffffff81000100'
	expect_in stderr 'from another kernel or another boot'
done

# perf.data says where the kernel lay, so another boot's table serves, but not for modules.
sed 's/^ffffffff81/ffffffff9a/' kallsyms >rebooted
run_ok timehist -g --kallsyms rebooted bare.data
expect_in stdout 'process_one_work <- worker_thread <- 0xffffffffc0000010'

sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >hidden
run_ok report --kallsyms hidden bare.dat
expect_in stderr 'copy it as root'
run 1 report --kallsyms nowhere bare.dat
expect_in stderr 'nowhere: No such file'
run 1 report --vmlinux kallsyms bare.dat

# A stand-in for vmlinux: any ELF file with these symbols at these distances.
cat >kernel.s <<'END'
	.text
	.globl _text
	.type _text, %function
	.type vmstat_update, %function
_text:	.skip 0x100
vmstat_update:	.skip 0x100
END
link() {
	${CC:-cc} -nostdlib -static -Wl,-e,_text -Wl,--build-id="0x$1" -o "$2" kernel.s || fail 'cannot link'
}
mkdir -p root/boot
link 00112233445566778899aabbccddeeff00112233 root/boot/vmlinux
link ffff2233445566778899aabbccddeeff00112233 stranger
for option in '--vmlinux root/boot/vmlinux' '-k root/boot/vmlinux' '--symfs root'; do
	# shellcheck disable=SC2086  # an option and its value
	run_ok timehist $option bare.data
	expect_in stdout '(w)vmstat_update'
done
run_ok timehist -k stranger bare.data
expect_in stdout '(w)0xffffffff81000100'
expect_in stderr "its build ID is not the traced kernel's"
