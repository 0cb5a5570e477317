"""A simulated block layer knows each request's true times and owner. The analyzer must find them from its events."""
import dataclasses
import random

from harness import analyze, make_trace, query

DISK = 8 << 20
MAPPED = 253 << 20
KWORKER = 50
# Requests in flight never share a region, but each region is used again and again.
REGIONS = 12
REGION_SECTORS = 4096
LETTERS = {"read": "R", "write": "WS", "discard": "D"}


@dataclasses.dataclass
class Request:
    name: str
    sector: int
    sectors: int
    tid: int
    queued: int
    issued: int = 0
    cpu: int = 0
    is_issued: bool = False


class Disk:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.now = 1000000
        self.script: list[str] = []
        self.text: list[str] = []
        self.requests: list[Request] = []
        self.truth: list[tuple[str, int, int, int, int, int]] = []

    def emit(self, tid: int, event: str, letters: str, sector: int, sectors: int, dev: int = DISK,
             old_sector: int = 0) -> int:
        """Adds one event in both forms, and gives its CPU."""
        self.now += self.random.randint(1, 50) * 1000
        cpu = self.random.randrange(2)
        origin = f" old_dev={MAPPED} old_sector={old_sector}" if event == "bio_remap" else ""
        self.script.append(f"{self.now} cpu={cpu} tid={tid} block_{event} dev={dev} rwbs={letters} sector={sector} "
                           f"nr_sector={sectors}{origin}")
        place = f"{sector % 2**64} + {sectors}"
        body = {"bio_queue": f"{place} [a b]", "bio_remap": f"{place} <- (253,0) {old_sector}",
                "rq_issue": f"{sectors * 512} () {place} be,0,4 [a b]"}.get(event, f"() {place} be,0,4 [0]")
        self.text.append(f"task-{tid} [00{cpu}] ..... {self.now / 1e9:.6f}: block_{event}: {dev >> 20},0 {letters} "
                         f"{body}")
        return cpu

    def queue_bio(self, name: str, sector: int, sectors: int) -> Request:
        tid = carrier = self.random.randint(100, 104)
        if self.random.random() < 0.3:
            upper = sector + 10**6
            self.emit(tid, "bio_queue", LETTERS[name], upper, sectors, MAPPED)
            carrier = KWORKER
            self.emit(carrier, "bio_remap", LETTERS[name], sector, sectors, old_sector=upper)
        self.emit(carrier, "bio_queue", LETTERS[name], sector, sectors)
        return Request(name, sector, sectors, tid, self.now)

    def submit(self) -> None:
        """Queues adjacent bios in any order, and cuts their sectors into requests at any places."""
        busy = {request.sector // REGION_SECTORS for request in self.requests if request.sectors}
        free = [region for region in range(REGIONS) if region not in busy]
        if not free:
            return
        start, name = self.random.choice(free) * REGION_SECTORS, self.random.choice(list(LETTERS))
        end = start + self.random.choice([8, 64, 1000, REGION_SECTORS])
        bios = [self.queue_bio(name, low, high - low) for low, high in self.cut(start, end)]
        for low, high in self.cut(start, end):
            first = next(bio for bio in bios if bio.sector < high and low < bio.sector + bio.sectors)
            self.requests.append(dataclasses.replace(first, sector=low, sectors=high - low))

    def cut(self, start: int, end: int) -> list[tuple[int, int]]:
        edges = sorted({start, end, *(self.random.randrange(start, end) for _ in range(self.random.randrange(4)))})
        return self.random.sample(list(zip(edges, edges[1:])), len(edges) - 1)

    def ask_for_flush(self) -> None:
        if all(request.name != "flush" for request in self.requests):
            tid = self.random.randint(100, 104)
            self.emit(tid, "bio_queue", "FWS", 0, 0)
            self.requests.append(Request("flush", 0, 0, tid, self.now))

    def advance(self) -> None:
        request = self.random.choice(self.requests)
        letters, chance = LETTERS.get(request.name, "FF"), self.random.random()
        if not request.is_issued:
            request.cpu = self.emit(KWORKER, "rq_issue", letters, request.sector, request.sectors)
            request.issued, request.is_issued = self.now, True
        elif chance < 0.15:
            self.emit(KWORKER, "rq_requeue", letters, request.sector, request.sectors)
            request.is_issued = False
        elif chance < 0.35 and request.sectors > 1:
            part = self.random.randrange(1, request.sectors)
            self.emit(0, "rq_complete", letters, request.sector, part)
            request.sector += part
            request.sectors -= part
        else:
            self.emit(0, "rq_complete", letters, request.sector if request.sectors else -1, request.sectors)
            self.truth.append((request.name, request.issued, self.now, request.issued - request.queued, request.tid,
                               request.cpu))
            self.requests.remove(request)
            if request.name == "flush":
                self.emit(0, "rq_complete", "WS", 0, 0)

    def run(self) -> None:
        for _ in range(600):
            chance = self.random.random()
            if chance < 0.2 or not self.requests:
                self.submit()
            elif chance < 0.25:
                self.ask_for_flush()
            else:
                self.advance()
        while self.requests:
            self.advance()


def spans_of(trace: str) -> list[tuple]:
    rows = query(trace, "SELECT name, start_ns, end_ns, delay_ns, tid, cpu FROM spans ORDER BY id")
    return [tuple(int(value) if value.isdigit() else value for value in row.values()) for row in rows]


def check_whole(disk: Disk, seed: int) -> None:
    make_trace("disk.dat", "\n".join(disk.script))
    make_trace("disk.data", "\n".join(disk.script), "--big-endian", "--32")
    with open("disk.txt", "w") as text:
        print(*disk.text, sep="\n", file=text)
    analyze("import", "disk.dat", "-o", f"{seed}.db")
    for trace in "disk.dat", "disk.data", "disk.txt", f"{seed}.db":
        assert spans_of(trace) == disk.truth, (seed, trace)


def check_lossy(disk: Disk, seed: int) -> None:
    """After a loss, fewer figures are known, but none is wrong."""
    first = disk.random.randrange(50, len(disk.script) // 2)
    after = first + disk.random.randint(1, 60)
    resumed = int(disk.script[after].split()[0])
    losses = [f"{resumed - 1} cpu={cpu} lost" for cpu in range(2)]
    make_trace("lossy.data", "\n".join(disk.script[:first] + losses + disk.script[after:]))
    truth = {span[:3]: span for span in disk.truth}
    whole = {span[:3]: span for span in spans_of("lossy.data") if span[1] and span[2]}
    for key, span in whole.items():
        # A carrier whose remap was lost cannot be told from a submitter.
        assert all(got in ("", want, KWORKER) for got, want in zip(span, truth[key])), (seed, span, truth[key])
    assert all(key in whole for key in truth if key[1] >= resumed), seed


for seed in range(12):
    disk = Disk(seed)
    disk.run()
    assert len(disk.truth) > 100
    check_whole(disk, seed)
    check_lossy(disk, seed)
