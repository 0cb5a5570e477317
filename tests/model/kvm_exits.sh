#!/bin/sh
# The class kvm: pairing, and the reasons of each architecture from each kind of trace.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# The recorded format has the name, even an old one. Our table stands in where it has none.
make_all x86 <<'END'
50 cpu=0 tid=7 kvm_entry
100 cpu=0 tid=7 kvm_exit exit_reason=12 isa=1
110 cpu=1 tid=8 kvm_exit exit_reason=0x08000007 isa=1
120 cpu=1 tid=8 kvm_entry
400 cpu=1 tid=7 kvm_entry
500 cpu=1 tid=7 kvm_exit exit_reason=78 isa=2
510 cpu=1 tid=7 kvm_entry
600 cpu=1 tid=7 kvm_exit exit_reason=78 isa=1
610 cpu=1 tid=7 kvm_entry
700 cpu=1 tid=7 kvm_exit exit_reason=48 isa=1
710 cpu=1 tid=7 kvm_entry
800 cpu=1 tid=7 kvm_exit exit_reason=12 isa=1
END
run_all x86 timehist -k kvm --csv
expect_columns name,num,tid,runtime_ns <<'END'
PENDING_INTERRUPT,7,8,10
HLT,12,7,300
PF excp,78,7,10
0x4e,78,7,10
EPT_VIOLATION,48,7,10
END
expect_in stderr 'a start or an end: 1 span'
expect_in stderr 'an exit for HLT lasts while the guest is idle'

# format NAME PRINT FIELD...: writes the format of an event of 4-byte fields.
format() {
	file=$1.format
	printf 'name: %s\nID: %s\nformat:\n' "$1" $((100 + ${#1})) >"$file"
	print=$2
	shift 2
	printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:0;\n' 'unsigned short common_type' 0 2 \
		'unsigned char common_flags' 2 1 'int common_pid' 4 4 >>"$file"
	offset=8
	for field; do
		printf '\tfield:int %s;\toffset:%s;\tsize:4;\tsigned:1;\n' "$field" $offset >>"$file"
		offset=$((offset + 4))
	done
	printf '\nprint fmt: %s\n' "$print" >>"$file"
}

format kvm_exit '"%s: HSR_EC: 0x%04x (%s), PC: 0x0", __print_symbolic(REC->ret, {0, "IRQ" }, {2, "TRAP" }), REC->esr_ec, __print_symbolic(REC->esr_ec, { (0x00), "UNKNOWN" }, { (0x16), "HVC64" })' ret esr_ec
format kvm_guest_exit '"VCPU 0: trap=%s pc=0x0", __print_symbolic(REC->trap, {0xc00, "SYSCALL"})' trap
format kvm_guest_enter '""'
make_all others <<'END'
format kvm kvm_exit.format
format kvm_hv kvm_guest_exit.format
format kvm_hv kvm_guest_enter.format
100 cpu=0 tid=7 kvm_exit ret=2 esr_ec=0x16
110 cpu=0 tid=7 kvm_entry
200 cpu=0 tid=7 kvm_exit ret=0
210 cpu=0 tid=7 kvm_entry
300 cpu=0 tid=7 kvm_exit ret=2 esr_ec=0
310 cpu=0 tid=7 kvm_entry
400 cpu=0 tid=7 kvm_guest_exit trap=0xc00
410 cpu=0 tid=7 kvm_guest_enter
END
run_all others timehist -k kvm --csv
printf '%s\n' HVC64,22 IRQ,0 UNKNOWN,0 SYSCALL,3072 | expect_columns name,num

# expect_reason NAME,CODE TEXT [EXIT ENTRY]
expect_reason() {
	printf '  qemu-7  [000] .....  1.0000%s\n' "10: ${3:-kvm_exit}: $2" "20: ${4:-kvm_entry}: vcpu 0" >exit.txt
	run_ok timehist -k kvm --csv exit.txt
	echo "$1,10000" | expect_columns name,num,runtime_ns
}

expect_reason EPT_VIOLATION,48 'vcpu 0 reason EPT_VIOLATION rip 0x1000 info1 0x0 info2 0x0'
expect_reason EPT_VIOLATION,48 'vcpu 0 reason EPT_VIOLATION 0x4000000 rip 0x1000 info1 0x0 info2 0x0'
expect_reason 'PF excp,78' 'vcpu 0 reason PF excp rip 0x1000 info1 0x0 info2 0x0'
expect_reason io,123 'reason EXIT_IOIO rip 0x1000 info 0 0'
expect_reason 0x63,99 'vcpu 0 reason 0x63 rip 0x1000 info1 0x0 info2 0x0'
expect_reason npf,1024 'exit_reason=1024 guest_rip=0x0 isa=2 vcpu_id=0'
expect_reason DABT_LOW,36 'TRAP: HSR_EC: 0x0024 (DABT_LOW), PC: 0xffff800008001000'
expect_reason IRQ,0 'IRQ: HSR_EC: 0x0000 (UNKNOWN), PC: 0xffff800008001000'
expect_reason HV_DECREMENTER,2432 'VCPU 0: trap=HV_DECREMENTER pc=0x1000 msr=0x0, ceded=0' \
	kvm_guest_exit kvm_guest_enter
