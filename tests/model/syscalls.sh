#!/bin/sh
# The class syscall: pairing, the two families of events, 32-bit tasks and unknown architectures.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

WIDE=0x7ffc00001000
NARROW=0xffd01000
X86_64='option 5 "Linux host 6.1 x86_64\x00"'
ALL="SELECT name, num, tid, start_ns, end_ns, result FROM spans ORDER BY id"

# call START END TID NUMBER RESULT [ARGUMENT [NUMBER_AT_EXIT]]
call() {
	echo "$1 cpu=0 tid=$3 sys_enter id=$4 args=1,${6:-0}"
	echo "$2 cpu=0 tid=$3 sys_exit id=${7:-$4} ret=$5"
}

# A call may end on another CPU. What has no partner by nature is not incomplete.
{
	printf '%s\n' "$X86_64"
	echo '100 cpu=0 tid=7 sys_enter id=0'
	call 110 120 8 257 -2
	echo '200 cpu=1 tid=7 sys_exit id=0 ret=16'
	echo '300 cpu=1 tid=7 sys_enter id=56'
	echo '310 cpu=0 tid=9 sys_exit id=56 ret=0'
	echo '320 cpu=1 tid=7 sys_exit id=56 ret=9'
	call 400 410 9 15 -4 0 -1
	echo '500 cpu=0 tid=9 sys_enter id=231'
	call 600 610 8 257 -512
	call 700 710 8 999 -38
	echo '800 cpu=0 tid=8 sys_enter id=1'
	echo '810 cpu=0 tid=8 sys_exit id=3 ret=0'
} | make_all plain
run_all plain sql --csv "$ALL"
expect_stdout <<'END'
name,num,tid,start_ns,end_ns,result
openat,257,8,110,120,-2
read,0,7,100,200,16
clone,56,7,300,320,9
rt_sigreturn,15,9,400,410,
openat,257,8,600,610,-512
syscall_999,999,8,700,710,-38
write,1,8,800,,
close,3,8,,810,0
END
run_all plain report -k syscall -n openat -n read --csv
printf '%s\n' read,,1,100,0 openat,,2,20,2 | expect_columns name,cpu,count,total_ns,errors
run_all plain report -k syscall --by errno -s name --csv
expect_columns name,count,errno,error <<'END'
openat,1,2,ENOENT
openat,1,512,ERESTARTSYS
syscall_999,1,38,ENOSYS
END
run_all plain timehist -k syscall -t 8 --time ,0.0000002
grep -q '(sys)openat:257 .* \[8\] .* -2 ENOENT$' stdout || fail "no task and error: $(cat stdout)"
run_all plain hist -k syscall -n read --csv
echo read,64,1 | expect_columns name,from_ns,count
echo 'syscall read runtime max < 50ns' >budget
run 3 check budget plain.dat
run 2 report --arch vax plain.dat

# Nothing pairs across a loss on any CPU, and a second thread's exec takes over its leader's tid.
{
	printf '%s\n' "$X86_64"
	echo '100 cpu=0 tid=7 sys_enter id=0'
	echo '110 cpu=1 tid=8 sys_enter id=39'
	echo '150 cpu=1 lost count=3'
	echo '150 cpu=1 tid=8 sys_exit id=39 ret=8'
	echo '200 cpu=0 tid=7 sys_exit id=0 ret=1'
	echo '300 cpu=1 tid=8 sys_enter id=59'
	echo '350 cpu=1 tid=7 sched_process_exec filename=/bin/true pid=7 old_pid=8'
	echo '400 cpu=1 tid=7 sys_exit id=59 ret=0'
} | make_all lossy
run_all lossy timehist -k syscall --csv
echo execve,100 | expect_columns name,runtime_ns

# Each call counts once, with the raw events' times, in whichever order the two families come.
{
	printf '%s\n' "$X86_64"
	call 10 20 7 39 7
	echo '100 cpu=0 tid=7 sys_enter_newstat __syscall_nr=4'
	echo '101 cpu=0 tid=7 sys_enter id=4'
	echo '150 cpu=0 tid=7 sys_exit_newstat __syscall_nr=4 ret=-2'
	echo '151 cpu=0 tid=7 sys_exit id=4 ret=-2'
	echo '200 cpu=0 tid=7 sys_enter id=4'
	echo '201 cpu=0 tid=7 sys_enter_newstat __syscall_nr=4'
	echo '250 cpu=0 tid=7 sys_exit id=4 ret=0'
	echo '251 cpu=0 tid=7 sys_exit_newstat __syscall_nr=4 ret=0'
	echo '300 cpu=0 tid=8 sys_enter_rt_sigreturn __syscall_nr=15'
	echo '400 cpu=0 tid=8 sys_enter_newstat __syscall_nr=4'
	echo '450 cpu=0 tid=8 sys_exit_newstat __syscall_nr=4 ret=0'
} | make_all both
run_all both sql --csv "$ALL"
expect_stdout <<'END'
name,num,tid,start_ns,end_ns,result
getpid,39,7,10,20,7
stat,4,7,101,151,-2
stat,4,7,200,250,0
stat,4,8,400,450,0
END

# On x86 an exec tells the width. A task that was there before shows it in its registers.
{
	printf '%s\n' "$X86_64"
	call 100 110 7 20 0 $WIDE
	call 200 210 7 59 0 $WIDE 11
	call 300 310 7 20 0
	call 400 410 7 11 0 $NARROW 59
	call 500 510 7 20 0 $NARROW
	call 600 610 8 20 0 $NARROW
	call 700 710 9 20 0 0xffffff9c
} | make_all compat
run_all compat timehist -k syscall --csv
printf '%s\n' writev execve getpid execve writev getpid writev | expect_columns name

{
	call 100 110 7 221 0 $WIDE
	call 200 210 7 20 0 $NARROW
	call 300 310 7 11 0
	call 400 410 7 172 0 $WIDE
} | make_all unstated
run_all unstated timehist -k syscall --arch aarch64 --csv
printf '%s\n' execve getpid execve getpid | expect_columns name
run_ok timehist -k syscall --csv unstated.dat
printf '%s\n' syscall_221 syscall32_20 syscall32_11 syscall_172 | expect_columns name
expect_in stderr 'Give it, as in --arch'

line() {
	echo "  sh-7  [000] .....  1.0000$*"
}

# A fork leaves arm64 and riscv64. They agree on 64, but only one has 38.
{
	line '10: sys_enter: NR 220 (1, 7ffc00001000, 0, 0, 0, 0)'
	line '11: sched_process_fork: comm=sh pid=7 child_comm=sh child_pid=8'
	line '12: sys_exit: NR 220 = 8'
	line '20: sys_enter: NR 64 (1, 0, 0, 0, 0, 0)'
	line '21: sys_exit: NR 64 = -9'
	line '30: sys_enter: NR 38 (1, 0, 0, 0, 0, 0)'
	line '31: sys_exit: NR 38 = 0'
} >generic.txt
run_ok timehist -k syscall --csv generic.txt
printf '%s\n' clone, write,EBADF syscall_38, | expect_columns name,error
run_ok import generic.txt -o generic.db
run_ok timehist -k syscall --arch arm64 --csv generic.db
printf '%s\n' clone write renameat | expect_columns name

# The kernel, trace-cmd and perf each print the syscalls' own events in their way.
{
	line '10: sys_newstat(filename: 7ffc00001000, statbuf: 0)'
	line '12: sys_newstat -> 0xfffffffffffffffe'
	line '20: sys_enter_read: fd: 0x00000003, buf: 0x00001000, count: 0x00000001'
	line '23: sys_exit_read: 0xfffffff5'
} >named.txt
run_ok timehist -k syscall --arch x86_64 --csv named.txt
printf '%s\n' stat,4,2000,ENOENT read,0,3000,EAGAIN | expect_columns name,num,runtime_ns,error
cat >script.txt <<'END'
              sh     7 [000]     1.000020: syscalls:sys_enter_read: fd: 0x00000003, buf: 0x00001000, count: 0x00000001
              sh     7 [000]     1.000023:  syscalls:sys_exit_read: 0x10
END
run_ok timehist -k syscall --csv script.txt
echo read,,3000,16 | expect_columns name,num,runtime_ns,result

# Entries and exits may be of different calls, since each has an event of its own.
{
	line '10: sys_execve(filename: 1, argv: 0)'
	line '20: sys_openat -> 0x3'
	line '30: sys_rt_sigreturn()'
	line '40: sys_openat -> 0x3'
	line '50: sys_execveat(fd: 3)'
	line '57: sys_execve -> 0x0'
} >apart.txt
run_ok timehist -k syscall --csv apart.txt
echo execveat,7000 | expect_columns name,runtime_ns
