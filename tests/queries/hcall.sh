#!/bin/sh
# hcall, with each option of ppchcalls, on traces small enough to check by eye.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# 0x6c is H_IPI, 0x64 H_EOI, 0x58 H_PUT_TERM_CHAR.
make_both guest --big-endian <<'END'
comm 7 "db" tgid=7
comm 8 "db-io" tgid=7
comm 9 "getty" tgid=9
1000000000 cpu=0 tid=7 hcall_exit opcode=0x6c
1000001000 cpu=0 tid=7 hcall_entry opcode=0x6c
1000001500 cpu=1 tid=8 hcall_entry opcode=0x6c
1000002000 cpu=0 tid=7 hcall_entry opcode=0x64
1000002500 cpu=0 tid=7 hcall_exit opcode=0x64
1000003500 cpu=1 tid=8 hcall_exit opcode=0x6c retval=-4
1000005000 cpu=0 tid=7 hcall_exit opcode=0x6c
2200000000 cpu=1 tid=9 hcall_entry opcode=0x58
2200010000 cpu=1 tid=9 hcall_exit opcode=0x58 retval=1
2300000000 cpu=1 tid=9 hcall_entry opcode=0x7777
2300001000 cpu=1 tid=9 hcall_exit opcode=0x7777 retval=-2
2400000000 cpu=0 tid=7 hcall_entry opcode=0x64
END
run_ok import guest.dat -o guest.db

rows() {
	[ "$(sed 1d stdout | cut -d, -f1,3 | tr '\n' ' ')" = "$1 " ] || fail "$command_line: $(cat stdout)"
}

for input in guest.data guest.dat guest.db; do
	run_ok hcall -L -i $input
	expect_stdout <<'END'
PPC HCALL                                        COUNT          MIN (us)          MAX (us)          AVG (us)
H_IPI                                                2             2.000             4.000             3.000
30583                                                1             1.000             1.000             1.000
H_EOI                                                1             0.500             0.500             0.500
H_PUT_TERM_CHAR                                      1            10.000            10.000            10.000
END
	expect_in stderr 'for lack of an entry or an exit: 2 calls'

	run_ok hcall -P -L -m $input
	expect_stdout <<'END'
PID    COMM                                      COUNT          MIN (ms)          MAX (ms)          AVG (ms)
7      db                                            3          0.000500          0.004000          0.002167
9      getty                                         2          0.001000          0.010000          0.005500
END

	run_ok hcall -i 1 -T 1 $input
	expect_stdout <<'END'

[1.000000]
PPC HCALL                                        COUNT
H_IPI                                                2

[2.000000]
PPC HCALL                                        COUNT
30583                                                1
END

	run_ok hcall --csv -L --hcall H_IPI $input
	expect_stdout <<-'END'
		name,opcode,count,total_ns,min_ns,max_ns,avg_ns,incomplete,class,start_ns
		H_IPI,108,2,6000,2000,4000,3000,1,hcall,
	END

	run_ok hcall --csv -x $input && rows '30583,1 H_IPI,1'
	for result in 4 -4 H_PARAMETER EINTR; do
		run_ok hcall --csv -e $result $input && rows H_IPI,1
	done
	run_ok hcall --csv -e H_BUSY $input && rows H_PUT_TERM_CHAR,1
	run_ok hcall --csv -e +1 $input && rows H_PUT_TERM_CHAR,1
	run_ok hcall --csv -p 7 $input && rows 'H_IPI,2 H_EOI,1'
	run_ok hcall --csv -t 8 $input && rows H_IPI,1
	run_ok hcall --csv -d 1.25 $input && rows 'H_IPI,2 H_EOI,1 H_PUT_TERM_CHAR,1'
	run_ok hcall --csv --time 2.25, $input && rows 30583,1
	run_ok hcall --csv -s max -T 2 $input && rows 'H_PUT_TERM_CHAR,1 H_IPI,2'
done

# A file whose name is a number is still an input.
cp guest.dat 5
run_ok hcall --csv -i 5 -T 1 && rows H_IPI,2

# The row limit of 10 is for text alone.
for opcode in $(seq 4 4 48); do
	echo "${opcode}000 cpu=0 hcall_entry opcode=$opcode"
	echo "${opcode}500 cpu=0 hcall_exit opcode=$opcode"
done | make_trace many.dat
run_ok hcall many.dat
[ "$(wc -l <stdout)" = 11 ] || fail 'text has no limit of 10'
run_ok hcall --csv many.dat
[ "$(wc -l <stdout)" = 13 ] || fail 'CSV has a limit'

# A host's call may move between CPUs. One that user space finishes has no result.
make_both host <<'END'
1000 cpu=0 tid=50 kvm_hcall_enter req=0x6c
1100 cpu=1 tid=51 kvm_hcall_enter req=0x58
1400 cpu=0 tid=51 kvm_hcall_exit ret=2 hcall_rc=-4
3000 cpu=1 tid=50 kvm_hcall_exit ret=0 hcall_rc=-1
4000 cpu=0 tid=52 kvm_hypercall nr=10
5000 cpu=0 tid=52 kvm_hypercall nr=10
END
for input in host.data host.dat; do
	run_ok hcall -L --csv $input
	expect_stdout <<-'END'
		name,opcode,count,total_ns,min_ns,max_ns,avg_ns,incomplete,class,start_ns
		KVM_HC_SEND_IPI,10,2,,,,,0,kvm_hypercall,
		H_IPI,108,1,2000,2000,2000,2000,0,kvm_hcall,
		H_PUT_TERM_CHAR,88,1,300,300,300,300,0,kvm_hcall,
	END
	run_ok hcall -x --csv $input && rows H_IPI,1
done

run_ok hcall -l
expect_in stdout 'H_ADD_CONN                  H_ADD_LOGICAL_LAN_BUFFER'
run 2 hcall --hcall H_IPY guest.dat
expect_in stderr "did you mean 'H_IPI'"
