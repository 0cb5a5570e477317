#!/bin/sh
# The class lock: pairing, names and holders.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

need sqlite3
cat >kallsyms <<'END'
ffffffff81000000 T trace_event_raw_event_contention_begin
ffffffff81001000 t __mutex_lock.constprop.0
ffffffff81002000 T pipe_write
ffffffff81003000 T _etext
ffffffff82000000 D tasklist_lock
ffffffff82000040 D _edata
END
STATIC=0xffffffff82000000
HEAP=0xffff888000001000
CHAIN=stack=0xffffffff81000010,0xffffffff81001010,0xffffffff81002010

make_all locks <<END
comm 7 waiter
comm 8 owner tgid=8
50 cpu=0 tid=7 contended_release lock_addr=$HEAP
100 cpu=0 tid=7 $CHAIN contention_begin lock_addr=$HEAP flags=33
120 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=32
125 cpu=0 tid=7 contention_begin lock_addr=0xffff888000001008 flags=1
130 cpu=0 tid=7 contention_end lock_addr=0xffff888000001008
400 cpu=1 tid=8 contended_release lock_addr=$HEAP
420 cpu=1 tid=7 contention_end lock_addr=$HEAP
500 cpu=0 tid=0 contention_begin lock_addr=$STATIC flags=3
510 cpu=1 tid=0 contention_begin lock_addr=$STATIC flags=5
520 cpu=0 tid=0 contention_end lock_addr=$STATIC
550 cpu=1 tid=0 contention_end lock_addr=$STATIC
600 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=0
640 cpu=0 tid=7 contention_end lock_addr=$HEAP ret=-4
700 cpu=0 tid=8 contention_end lock_addr=$HEAP
800 cpu=0 tid=8 contention_begin lock_addr=$HEAP flags=4
END
cat >named <<'END'
spinlock,5,7,,
mutex in pipe_write,320,7,,owner
rwlock:R tasklist_lock,20,0,,
rwlock:W tasklist_lock,40,0,,
semaphore,40,7,EINTR,
END
COLUMNS_SHOWN=name,runtime_ns,tid,error,holder_comm
run_all locks timehist -k lock --kallsyms kallsyms --csv
expect_columns $COLUMNS_SHOWN <named
expect_in stderr 'a start or an end: 2 spans'
run_ok timehist -k lock --kallsyms /dev/stdin --csv locks.data <kallsyms
expect_columns $COLUMNS_SHOWN <named

run_all locks timehist -k lock --min 100ns
expect_in stdout 'held by owner[8]'
expect_in stderr 'goes by its type alone'
run_all locks report -k lock --by holder --csv
head -n 2 stdout >first && mv first stdout
echo mutex,320,8,owner | expect_columns name,total_ns,tid,comm
expect_not_in stderr 'only a lock'
run_ok report --by holder "$top_srcdir/samples/arm32-kwork.trace.dat"
expect_in stderr 'only a lock has a holder'

# An older database gives the same names from its stored symbols and call chains.
run_ok import --kallsyms kallsyms locks.dat -o old.db
sqlite3 old.db "DELETE FROM _span_facts; DELETE FROM sources WHERE class = 'lock'; PRAGMA user_version = 2"
run_ok timehist -k lock --csv old.db
expect_columns $COLUMNS_SHOWN <named

# The kernel's text hashes addresses.
cat >locks.txt <<'END'
  waiter-7  [000] .....  1.000010: contention_begin: 00000000a1b2c3d4 (flags=SPIN|MUTEX)
  waiter-7  [000] .....  1.000011: contention_begin: 00000000a1b2c3d4 (flags=MUTEX)
   owner-8  [001] .....  1.000015: contended_release: 00000000a1b2c3d4
  waiter-7  [000] .....  1.000020: contention_end: 00000000a1b2c3d4 (ret=0)
  waiter-7  [000] .....  1.000030: contention_begin: 00000000a1b2c3d4 (flags=)
   owner-8  [001] d.h1.  1.000031: contended_release: 00000000a1b2c3d4
  waiter-7  [000] .....  1.000032: contention_end: 00000000a1b2c3d4 (ret=-62)
END
run_ok timehist -k lock --csv locks.txt
printf '%s\n' mutex,10000,7,,owner semaphore,2000,7,ETIME, | expect_columns $COLUMNS_SHOWN

# The spinlock inside an rt-mutex or a semaphore has the same address, and its end is not theirs.
make_all inner <<END
100 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=1
110 cpu=0 tid=7 contention_end lock_addr=$HEAP
120 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=8
200 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=1
205 cpu=0 tid=7 contention_end lock_addr=$HEAP
900 cpu=0 tid=7 contention_end lock_addr=$HEAP
1000 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=0
1100 cpu=0 tid=7 contention_begin lock_addr=$HEAP flags=1
1101 cpu=0 tid=7 contention_end lock_addr=$HEAP
1200 cpu=0 tid=7 contention_end lock_addr=$HEAP ret=-4
END
run_all inner sql --csv 'SELECT name, runtime_ns, result FROM spans ORDER BY id'
printf '%s\n' spinlock,10,0 spinlock,5,0 rt-mutex,780,0 spinlock,1,0 semaphore,200,-4 |
	expect_columns name,runtime_ns,result

# However many locks there are, they make one source.
awk 'BEGIN { for (i = 1; i <= 3000; i++) printf "%d0 cpu=0 tid=7 contention_begin lock_addr=%d flags=1\n" \
	"%d5 cpu=0 tid=7 contention_end lock_addr=%d\n", i, 64 * i, i, 64 * i }' | make_trace many.dat
run_ok sql --csv "SELECT count(DISTINCT source) AS sources, count(runtime_ns) AS waits FROM spans" many.dat
echo 1,3000 | expect_columns sources,waits
