#!/bin/sh
# The block layer's odd cases, as kernels of several ages print them. block_property.py has the usual ones.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# expect_spans FILE: its spans are those on stdin, in microseconds after the first second.
expect_spans() {
	expect_on "$1" sql --csv "SELECT label, start_ns / 1000 - 1000000 AS start, runtime_ns / 1000 AS runtime,
		delay_ns / 1000 AS delay, tid, result FROM spans ORDER BY id"
}

# A journal commit on a disk with no FUA is a flush, a write and a flush, and then completes once more.
cat >commit.txt <<'END'
jbd2-7    [000] ..... 1.000000: block_bio_queue: 254,16 FWFSM 800 + 8 [jbd2]
kworker-9 [000] ..... 1.000010: block_rq_issue: 254,16 FF 0 () 0 + 0 0x0,0,0 [kworker/0:1H]
other-8   [000] d.h.. 1.000030: block_rq_complete: 254,16 FF () 18446744073709551615 + 0 0x0,0,0 [0]
kworker-9 [000] ..... 1.000040: block_rq_issue: 254,16 WSM 4096 () 800 + 8 0x2,0,3 [kworker/0:1H]
other-8   [000] d.h.. 1.000070: block_rq_complete: 254,16 WSM () 800 + 8 0x2,0,3 [0]
kworker-9 [000] ..... 1.000075: block_rq_issue: 254,16 FF 0 () 0 + 0 0x0,0,0 [kworker/0:1H]
other-8   [000] d.h.. 1.000090: block_rq_complete: 254,16 FF () 18446744073709551615 + 0 0x0,0,0 [0]
other-8   [000] d.h.. 1.000091: block_rq_complete: 254,16 WSM () 800 + 0 0x2,0,3 [0]
END
expect_spans commit.txt <<'END'
label,start,runtime,delay,tid,result
"(b)flush:254,16",10,20,10,7,0
"(b)write:254,16",40,30,40,7,0
"(b)flush:254,16",75,15,5,7,0
END

# With no Q: an insertion, an old kernel's flush, a command, a part that fails, a requeue, and a 32-bit sector_t.
cat >old.txt <<'END'
dd-7      [000] 1.000000: block_rq_insert: 8,0 R 0 () 72 + 8 [dd]
kworker-9 [000] 1.000010: block_rq_issue: 8,0 R 0 () 56 + 24 [kworker/0:1H]
<idle>-0  [000] 1.000020: block_rq_complete: 8,0 R () 56 + 8 [-5]
<idle>-0  [000] 1.000030: block_rq_complete: 8,0 R () 64 + 16 [0]
sync-8    [000] 1.000040: block_rq_issue: 8,0 FWS 0 () 0 + 0 [sync]
<idle>-0  [000] 1.000055: block_rq_complete: 8,0 WS () 0 + 0 [0]
smartd-6  [000] 1.000060: block_rq_issue: 8,0 R 512 (85 08 0e 00) 0 + 0 [smartd]
<idle>-0  [000] 1.000067: block_rq_complete: 8,0 R (85 08 0e 00) 4294967295 + 1 [0]
dd-7      [000] 1.000070: block_rq_issue: 8,0 DE 0 () 8 + 8 [dd]
dd-7      [000] 1.000071: block_rq_requeue: 8,0 DE () 8 + 8 [0]
kworker-9 [000] 1.000075: block_rq_insert: 8,0 DE 0 () 8 + 8 [kworker/0:1H]
kworker-9 [000] 1.000080: block_rq_issue: 8,0 DE 0 () 8 + 8 [kworker/0:1H]
<idle>-0  [000] 1.000082: block_rq_complete: 8,0 DE () 8 + 8 [0]
<idle>-0  [000] 1.000090: block_rq_complete: 8,0 W () 500 + 8 [0]
dd-7      [000] 1.000095: block_rq_issue: 8,0 W 0 () 600 + 8 [dd]
END
expect_spans old.txt <<'END'
label,start,runtime,delay,tid,result
"(b)read:8,0",10,20,10,7,-5
"(b)flush:8,0",40,15,,8,0
"(b)other:8,0",60,7,,6,0
"(b)discard:8,0",80,2,10,7,0
"(b)write:8,0",,,,,0
"(b)write:8,0",95,,,7,
END

# A mapped device over a partition, then a requeue that was not recorded, and two reads of one sector.
cat >mapped.txt <<'END'
db-7      [000] 1.000000: block_bio_queue: 253,0 W 0 + 8 [db]
crypt-9   [000] 1.000010: block_bio_remap: 8,0 W 100 + 8 <- (253,0) 0
crypt-9   [000] 1.000011: block_bio_remap: 8,0 W 2148 + 8 <- (8,1) 100
crypt-9   [000] 1.000012: block_bio_queue: 8,0 W 2148 + 8 [crypt]
crypt-9   [000] 1.000015: block_rq_issue: 8,0 W 4096 () 2148 + 8 [crypt]
kworker-5 [000] 1.000020: block_rq_issue: 8,0 W 4096 () 2148 + 8 [kworker/0:1H]
<idle>-0  [000] 1.000050: block_rq_complete: 8,0 W () 2148 + 8 [0]
<idle>-0  [000] 1.000052: block_bio_complete: 253,0 W 0 + 8 [0]
db-7      [000] 1.000060: block_bio_queue: 8,0 R 0 + 64 [db]
cat-8     [000] 1.000061: block_bio_queue: 8,0 R 0 + 8 [cat]
kworker-5 [000] 1.000062: block_rq_issue: 8,0 R 4096 () 0 + 8 [kworker/0:1H]
kworker-5 [000] 1.000063: block_rq_issue: 8,0 R 32768 () 0 + 64 [kworker/0:1H]
<idle>-0  [000] 1.000070: block_rq_complete: 8,0 R () 0 + 64 [0]
<idle>-0  [000] 1.000080: block_rq_complete: 8,0 R () 0 + 8 [0]
END
expect_spans mapped.txt <<'END'
label,start,runtime,delay,tid,result
"(b)write:8,0",20,30,8,7,0
"(b)write:253,0",0,52,,7,0
"(b)read:8,0",63,7,3,7,0
"(b)read:8,0",62,18,1,8,0
END

# Some kernels queue the rest of a split bio again. That must not be left over for the next request.
cat >split.txt <<'END'
dd-7     [000] 1.000000: block_bio_queue: 8,0 R 0 + 16 [dd]
dd-7     [000] 1.000001: block_bio_queue: 8,0 R 8 + 8 [dd]
dd-7     [000] 1.000002: block_rq_issue: 8,0 R 0 () 8 + 8 [dd]
dd-7     [000] 1.000003: block_rq_issue: 8,0 R 0 () 0 + 8 [dd]
<idle>-0 [000] 1.000010: block_rq_complete: 8,0 R () 0 + 8 [0]
<idle>-0 [000] 1.000011: block_rq_complete: 8,0 R () 8 + 8 [0]
cat-8    [000] 1.000020: block_bio_queue: 8,0 R 8 + 8 [cat]
cat-8    [000] 1.000021: block_rq_issue: 8,0 R 0 () 8 + 8 [cat]
<idle>-0 [000] 1.000030: block_rq_complete: 8,0 R () 8 + 8 [0]
END
expect_spans split.txt <<'END'
label,start,runtime,delay,tid,result
"(b)read:8,0",3,7,3,7,0
"(b)read:8,0",2,9,2,7,0
"(b)read:8,0",21,9,1,8,0
END

# One discard may hold ranges that lie apart. None of them is left over for a later one.
cat >trim.txt <<'END'
fstrim-7  [000] 1.000000: block_bio_queue: 259,0 DS 0 + 8 [fstrim]
cat-8     [000] 1.000001: block_bio_queue: 259,0 R 500 + 8 [cat]
fstrim-7  [000] 1.000002: block_bio_queue: 259,0 DS 100 + 8 [fstrim]
fstrim-7  [000] 1.000003: block_bio_queue: 259,0 DS 16 + 24 [fstrim]
fstrim-7  [000] 1.000004: block_bio_queue: 259,0 DS 900 + 8 [fstrim]
kworker-9 [000] 1.000005: block_rq_issue: 259,0 DS 20480 () 0 + 40 [kworker/0:1H]
kworker-9 [000] 1.000006: block_rq_issue: 259,0 DS 4096 () 900 + 8 [kworker/0:1H]
<idle>-0  [000] 1.000020: block_rq_complete: 259,0 DS () 0 + 40 [0]
<idle>-0  [000] 1.000021: block_rq_complete: 259,0 DS () 900 + 8 [0]
rm-6      [000] 1.000080: block_bio_queue: 259,0 DS 100 + 8 [rm]
rm-6      [000] 1.000081: block_rq_issue: 259,0 DS 4096 () 100 + 8 [rm]
<idle>-0  [000] 1.000090: block_rq_complete: 259,0 DS () 100 + 8 [0]
END
expect_spans trim.txt <<'END'
label,start,runtime,delay,tid,result
"(b)discard:259,0",5,15,5,7,0
"(b)discard:259,0",6,15,2,7,0
"(b)discard:259,0",81,9,1,6,0
END

# More requests never complete than are kept open, and those in between still pair.
awk 'BEGIN {
	for (i = 1; i <= 70000; i++) {
		printf "%d cpu=0 tid=7 block_rq_issue dev=1 rwbs=R sector=%d nr_sector=8\n", i * 100, i * 16
		if (i % 1000) continue
		printf "%d cpu=0 tid=7 block_rq_complete dev=1 rwbs=R sector=%d nr_sector=8\n", i * 100 + 1, (i - 500) * 16
	}
}' | make_trace leaky.dat
expect_on leaky.dat sql --csv 'SELECT count(*) AS spans, count(runtime_ns) AS whole, max(runtime_ns) AS ns FROM spans' <<'END'
spans,whole,ns
70000,70,50001
END

# A recording names its devices. Their numbers stay as the events have them.
make_both named <<'END'
state device 8388608 sda
1000 cpu=0 tid=7 block_rq_issue dev=8388608 rwbs=R sector=8 nr_sector=8
3000 cpu=0 tid=0 block_rq_complete dev=8388608 rwbs=R sector=8 nr_sector=8
END
expect_on 'named.dat named.data' sql --csv 'SELECT label, num FROM spans' <<'END'
label,num
(b)read:sda,8388608
END
