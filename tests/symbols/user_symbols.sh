#!/bin/sh
# Symbols of programs: which file an address lies in, and which file may name it.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

HOME=$scratch/home
unset PERF_BUILDID_DIR
make_elf() {
	python3 "$top_srcdir/tests/symbols/make_elf.py" "$@"
}
tail=00112233445566778899aabbccddeeff001122

make_elf root/bin/shell "aa$tail" main=401000+100 spawn=401100+100 _fini=401700+0
make_elf root/bin/tool "bb$tail" work=401000+200
make_elf root/lib/plugin "cc$tail" hook=401000+10

# The shell forks, and its child runs the tool. Each maps its code at an address of its own.
make_trace s.data <<END
comm 7 "shell"
comm 9 "thread" tgid=7
build_id /bin/shell aa$tail
100 cpu=0 tid=7 mmap start=0x70000 length=0x1000 offset=0x1000 path=/bin/shell
200 cpu=0 tid=9 user_ip=0x70110 user_stack=0x70110,0x70004,0x70900 period=1 cycles
300 cpu=0 tid=8 fork parent=9 parent_tgid=7
400 cpu=0 tid=8 user_ip=0x70104 period=2 cycles
500 cpu=0 tid=8 comm "tool" exec
550 cpu=0 tid=8 ip=0xffffffff81000000 stack=0xffffffff81000000 user_stack=0x70104 period=4 cycles
600 cpu=0 tid=8 mmap start=0x90000 length=0x1000 offset=0x1000 path=/bin/tool build_id=bb$tail
700 cpu=0 tid=8 user_ip=0x90110 period=8 cycles
800 cpu=0 tid=8 user_ip=0x70104 period=16 cycles
900 cpu=0 tid=7 user_ip=0x70008 period=32 cycles
950 cpu=0 tid=7 mmap start=0x70000 length=0x100 offset=0x1000 path=/lib/plugin
990 cpu=0 tid=7 user_ip=0x70008 period=64 cycles
END
run_ok import s.data -o bare.db
run_ok import s.data --symfs root -o named.db

# Inside exec() the chain is still the old program's. After it, the old mappings are gone.
cat >named <<'END'
tid,ip,symbol,offset,module,stack
9,0x70110,spawn,16,/bin/shell,spawn;main;0x70900
8,0x70104,spawn,4,/bin/shell,
8,0xffffffff81000000,,,[kernel.kallsyms],0xffffffff81000000;spawn
8,0x90110,work,272,/bin/tool,
8,0x70104,,,,
7,0x70008,main,8,/bin/shell,
7,0x70008,hook,8,/lib/plugin,
END
expect_on 's.data bare.db' script --csv -F tid,ip,sym,symoff,dso --symfs root <named
expect_on named.db script --csv -F tid,ip,sym,symoff,dso <named
expect_on named.db script --csv -F tid,ip,sym,symoff,dso --symfs . <named
expect_on 's.data bare.db' counters --by symbol --symfs root -p 7 <<'END'
               total    share  event                     symbol
                  64   65.98%  cycles                    hook (/lib/plugin)
                  32   32.99%  cycles                    main (/bin/shell)
                   1    1.03%  cycles                    spawn (/bin/shell)
END

# names_at TIME SYMBOL ARGUMENT...
names_at() {
	at=0.000000$1
	symbol=$2
	shift 2
	run_ok script --csv -G -F period,sym --time "$at,$at" "$@"
	[ "$(sed -n '2s/.*,//p' stdout)" = "$symbol" ] || fail "$command_line: not '$symbol': $(cat stdout)"
}

# Another build is not used, wherever it is.
make_elf root/bin/tool "dd$tail" wrong=401000+200
make_elf "$HOME/.debug/.build-id/bb/$tail/elf" "dd$tail" wrong=401000+200
for trace in s.data bare.db; do
	names_at 700 '' --symfs root "$trace"
	expect_in stderr "no symbols for /bin/tool: the file's build ID differs"
done

# perf's cache: in the home folder, where PERF_BUILDID_DIR says, and under --symfs.
make_elf "$HOME/.debug/.build-id/bb/$tail/elf" "bb$tail" cached=401000+200
names_at 700 cached s.data
names_at 700 cached --symfs root s.data
make_elf "elsewhere/.build-id/bb/$tail" "bb$tail" moved=401000+200
(export PERF_BUILDID_DIR=elsewhere && names_at 700 moved s.data)
make_elf "root/.debug/.build-id/bb/$tail/elf" "bb$tail" copied=401000+200
names_at 700 copied --symfs root s.data

# A stripped program gets its symbols from its debug file.
make_elf root/bin/shell "aa$tail"
names_at 900 '' --symfs root s.data
make_elf "root/usr/lib/debug/.build-id/aa/$tail.debug" "aa$tail" hidden=401000+100
names_at 900 hidden --symfs root s.data

# This machine's file is used if its build ID is the recorded one, and never on trust.
mkfifo pipe
make_trace local.data <<END
100 cpu=0 tid=7 mmap start=0x70000 length=0x1000 offset=0x1000 path=$scratch/root/lib/plugin build_id=cc$tail
100 cpu=0 tid=8 mmap start=0x70000 length=0x1000 offset=0x1000 path=$scratch/root/lib/plugin
100 cpu=0 tid=9 mmap start=0x70000 length=0x1000 offset=0x1000 path=$scratch/pipe build_id=ee$tail
200 cpu=0 tid=7 user_ip=0x70000 cycles
300 cpu=0 tid=8 user_ip=0x70000 cycles
400 cpu=0 tid=9 user_ip=0x70000 cycles
END
names_at 200 hook local.data
names_at 300 '' local.data
expect_in stderr 'no build ID to check'
names_at 300 hook --symfs / local.data
names_at 400 '' local.data

# The stubs of a real program have the names that objdump gives them.
case $(uname -m) in x86_64 | aarch64) ;; *) exit 0 ;; esac
objdump -dF -j .plt -j .plt.sec "$analyze" |
	sed -n 's/^[0-9a-f]* <\([A-Za-z_][A-Za-z0-9_]*@plt\)> (File Offset: \(0x[0-9a-f]*\)):$/\1 \2/p' >stubs
[ -s stubs ] || fail "objdump names no stubs in $analyze"
{
	echo "1 cpu=0 tid=7 mmap start=0 length=0x10000000 path=$analyze"
	awk '{ print 2, "cpu=0 tid=7 user_ip=" $2, "cycles" }' stubs
} | make_trace stubs.data
{
	echo symbol
	cut -d ' ' -f 1 stubs
} | expect_on stubs.data script --csv -G -F sym --symfs /
