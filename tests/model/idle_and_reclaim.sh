#!/bin/sh
# The classes cstate and reclaim.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

LEAVE=4294967295

# A loss spoils only the stay of its own CPU.
make_all idle <<END
state idle-state -1 2 C6
state idle-state 1 2 cluster-off
50 cpu=0 cpu_idle state=$LEAVE cpu_id=0
100 cpu=0 cpu_idle state=2 cpu_id=0
110 cpu=1 cpu_idle state=2 cpu_id=1
200 cpu=1 cpu_idle state=$LEAVE cpu_id=1
210 cpu=1 cpu_idle state=1 cpu_id=1
300 cpu=1 lost count=2
300 cpu=1 cpu_idle state=$LEAVE cpu_id=1
400 cpu=0 cpu_idle state=$LEAVE cpu_id=0
500 cpu=0 cpu_idle state=0 cpu_id=0
510 cpu=0 cpu_idle state=$LEAVE cpu_id=0
END
run_all idle report -k cstate --csv
printf '%s\n' C6,2,0,300 cluster-off,2,1,90 ,0,0,10 | expect_columns name,num,cpu,total_ns
expect_in stderr 'a start or an end: 3 spans'

# With --arch, a database derives its spans anew.
run_ok report -k cstate --arch arm --csv idle.db
printf '%s\n' C6 cluster-off '' | expect_columns name

make_all memory <<'END'
comm 7 hog
comm 30 kcompactd0
100 cpu=0 tid=7 mm_vmscan_direct_reclaim_begin
110 cpu=1 tid=8 mm_vmscan_memcg_reclaim_begin
120 cpu=1 tid=8 mm_vmscan_memcg_reclaim_end nr_reclaimed=4
300 cpu=1 tid=7 mm_vmscan_direct_reclaim_end nr_reclaimed=32
400 cpu=0 tid=30 mm_compaction_begin
450 cpu=0 tid=30 mm_compaction_end
END
run_all memory timehist -k reclaim --csv
printf '%s\n' cgroup,8,10,4 direct,7,200,32 compaction,30,50, | expect_columns name,tid,runtime_ns,result
expect_in stderr '1 of the compactions ran in kcompactd'
run 1 report -k all memory.dat
