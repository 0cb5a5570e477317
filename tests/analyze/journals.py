"""Writes journals from docs/journal.md alone, and runs the analyzer on them."""
import csv
import io
import os
import struct
import subprocess
import zlib
from collections import Counter
from typing import Iterable, Optional, Sequence

BUILD = os.environ["top_builddir"]
ANALYZER = f"{BUILD}/kwork-analyze"
SECOND = 10**9
UNKNOWN = -2**63
OF_FTRACE, OF_SUMS = 1, 3
TABLES = {"run_totals": 1, "delay_totals": 2, "timeline_totals": 3, "hcall_totals": 4}
HISTOGRAM_TABLES = {**TABLES, "waits": 5, "slices": 6}
SUMS = ("tag", "count", "total_ns", "self_ns", "min_ns", "max_ns", "max_start_ns", "first_ns", "last_ns", "incomplete")
SOFTIRQ_EVENTS = ("irq:softirq_raise", "irq:softirq_entry", "irq:softirq_exit")


def header(content: int, order: str = "<", compression: int = 0) -> bytes:
    start = b"\x89KWORKJ\n" + struct.pack("<IBBBBI", 1, content, order == ">", 8, compression, 4096)
    return start + struct.pack("<I", zlib.crc32(start))


def record(kind: int, key: int = 0, body: bytes = b"") -> bytes:
    rest = struct.pack("<III", kind, key, len(body)) + body
    return struct.pack("<I", zlib.crc32(rest)) + rest


END = record(2)


def checkpoint(start: int, now: int) -> bytes:
    return record(1, 0, struct.pack("=qq", start, now))


def strings(*texts: Optional[str]) -> bytes:
    return b"".join((text or "").encode() + b"\0" for text in texts)


def known(value: Optional[int], otherwise: int = UNKNOWN) -> int:
    return otherwise if value is None else value


class Summary:
    def __init__(self, order: str = "=", compressed: bool = False) -> None:
        self.order, self.compressed = order, compressed

    def begin(self, events: Iterable[str] = SOFTIRQ_EVENTS, cpus: int = 2, timeline: bool = False,
              histograms: bool = False) -> bytes:
        order = self.order if self.order != "=" else "<" if struct.pack("=H", 1)[0] else ">"
        flags = timeline | histograms << 1
        origin = struct.pack(order + "I", flags) + strings("box", "6.1.0", "x86_64", "a test", *events)
        return header(OF_SUMS, order, self.compressed) + record(48, cpus, origin)

    def row(self, table: str, cpu: int, kind: str, name: Optional[str] = None, num: Optional[int] = None,
            address: Optional[int] = None, tid: Optional[int] = None, pid: Optional[int] = None, life: int = 0,
            comm: Optional[str] = None, **sums: Optional[int]) -> bytes:
        sums = {"count": 0, "incomplete": 0, **sums}
        return (struct.pack(self.order + "II", HISTOGRAM_TABLES[table], cpu) + strings(kind, name) +
                struct.pack(self.order + "qqiiI", known(num), address or 0, known(tid, -1), known(pid, -1), life) +
                strings(comm) + struct.pack(self.order + "10q", *(known(sums.get(column)) for column in SUMS)))

    def net_rx(self, start: int, count: int, ns: int, cpu: int = 0) -> bytes:
        """Runs of one length, back to back."""
        return self.row("run_totals", cpu, "softirq", num=3, count=count, total_ns=count * ns, self_ns=count * ns,
                        min_ns=ns, max_ns=ns, max_start_ns=start, first_ns=start, last_ns=start + count * ns)

    def buckets(self, lengths: Iterable[int]) -> bytes:
        """What follows a row of sums in a record of histograms."""
        counts = Counter(ns.bit_length() for ns in lengths)
        return struct.pack(f"{self.order}{len(counts) + 1}Q", sum(1 << bucket for bucket in counts),
                           *(counts[bucket] for bucket in sorted(counts)))

    def pack(self, rows: bytes) -> bytes:
        return struct.pack(self.order + "I", len(rows)) + (zlib.compress(rows) if self.compressed and rows else rows)

    def histograms(self, rows: bytes) -> bytes:
        return record(50, 0, self.pack(rows))

    def interval(self, start: int, end: int, rows: bytes = b"", overflows: int = 0, misses: int = 0) -> bytes:
        return record(49, 0, struct.pack(self.order + "qqQQ", start, end, overflows, misses) + self.pack(rows))


def run(status: int, *words: str, program: str = ANALYZER) -> subprocess.CompletedProcess:
    done = subprocess.run([program, *words], capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)
    assert done.returncode == status, (words, done.returncode, done.stderr)
    return done


def columns(text: str, *names: str) -> Sequence[tuple]:
    return [tuple(int(row[name]) if row[name].isdigit() else row[name] for name in names)
            for row in csv.DictReader(io.StringIO(text))]


def expect(actual: object, wanted: object) -> None:
    assert actual == wanted, f"\nactual: {actual}\nwanted: {wanted}"


def expect_in(text: str, part: str) -> None:
    assert part in text, f"no {part!r} in: {text}"
