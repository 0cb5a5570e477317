"""The parts `agree` and `race`: our reports against perf's and trace-cmd's on the same files."""
import collections
import os
import pathlib
import re
import subprocess

from harness import MOST_MEGABYTES, Bench, Command, in_turn, output, verdict


def without_copies(bench: Bench, trace: str) -> str:
    """perf counts the records that it wrote twice, so a trace with some is compared as `convert` writes it."""
    notes = subprocess.run([*bench.ours, "events", trace], check=True, capture_output=True, text=True).stderr
    if not (copies := re.search(r"has (\d+) records that perf record wrote twice", notes)):
        return trace
    print(f"perf record wrote {copies[1]} records twice, so both sides read a copy without them")
    clean = str(bench.scratch / "clean.perf.data")
    output([*bench.ours, "convert", trace, "-o", clean])
    return clean


def compare_with_perf(bench: Bench, trace: str) -> None:
    """Work items are left out, and delays run from the last raise: docs/from-perf.md says why."""
    def lines(command: Command) -> list[str]:
        return sorted(line for line in output(command).splitlines() if re.search(r"^ (?!.*\(w\)).*:\d+ ", line))

    for report, *options in (["report"], ["latency", "--raise", "last"], ["timehist", "--raise", "last"]):
        bench.expect_same(f"irq and softirq lines of {report} and perf kwork {report}",
                          lines([*bench.ours, report, *options, trace]),
                          lines([*bench.perf, "kwork", report, "-f", "-i", trace]))
    theirs = output([*bench.perf, "sched", "timehist", "-f", "-i", trace])
    # perf prints an event that reached the file late out of order.
    bench.expect_same("times and CPUs of sched-timehist and perf sched timehist",
                      *(sorted(re.findall(r"(?m)^ *(\d+\.\d+ \[\d+\])", text))
                        for text in (output([*bench.ours, "sched-timehist", trace]), theirs)))


def compare_with_trace_cmd(bench: Bench, trace: str) -> None:
    theirs = collections.Counter(re.findall(r"(?m)\d: (\w+): ", output([*bench.trace_cmd, "report", "-i", trace])))
    ours = {row["event"].split(":")[-1]: int(row["count"]) for row in bench.rows("events", trace)}
    bench.expect_same("event counts and those of trace-cmd report", ours, dict(theirs))


def race(bench: Bench, job: str, ours: Command, peer: Command, events: int, target: int) -> None:
    us, them = in_turn([ours, peer], bench.runs)
    ratio = them.seconds / us.seconds
    print(f"{job:28} {us.seconds:7.3f} {them.seconds:7.3f} {ratio:7.1f} {target:6} "
          f"{events / us.seconds / 1e6:10.1f} {us.megabytes:7.0f} {them.megabytes:7.0f}  "
          f"{verdict(ratio >= target and us.megabytes <= MOST_MEGABYTES)}", flush=True)


def race_all(bench: Bench, perf_data: str, trace_dat: str) -> None:
    ours, facts = bench.ours, bench.info(perf_data)
    events, first, span = int(facts["events"]), int(facts["first_ns"]), int(facts["span_ns"])
    dat_events = int(bench.info(trace_dat)["events"])
    print(f"\n{events} events in perf.data, {dat_events} in trace.dat; medians of {bench.runs} runs\n")
    print(f"{'job':28}  ours s  peer s   ratio target  M events/s  our MB peer MB")

    def perf(*words: str) -> Command:
        return [*bench.perf, *words, "-f", "-i", perf_data]

    for job, peer, target in (("report", "kwork report", 10), ("top", "kwork top", 10),
                              ("latency", "kwork latency", 12), ("sched-latency", "sched latency", 10),
                              ("timehist", "kwork timehist", 5), ("sched-timehist", "sched timehist", 5),
                              ("explain", "sched timehist", 3), ("states", "sched timehist", 3),
                              ("script", "script", 5)):
        race(bench, job, [*ours, job, perf_data], perf(*peer.split()), events, target)
    race(bench, "report, trace.dat", [*ours, "report", trace_dat],
         [*bench.trace_cmd, "report", "--profile", "-i", trace_dat], dat_events, 10)
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    race(bench, "report, one core", [*pinned, *ours, "report", perf_data], [*pinned, *perf("kwork", "report")],
         events, 6)
    race(bench, "import", [*ours, "import", perf_data, "-o", bench.database], perf("script"), events, 6)
    for start, end in ((0.005, 0.995), (0.3, 0.7), (0.5, 0.501)):
        window = ["--time", f"{(first + start * span) / 1e9:.6f},{(first + end * span) / 1e9:.6f}"]
        race(bench, f"report --time, {end - start:.1%} of db", [*ours, "report", *window, bench.database],
             perf("kwork", "report", *window), events, 100)
    # The last window is the narrowest.
    for words in (["timehist"], ["switches"], ["script"], ["sql", "SELECT * FROM timeline"]):
        race(bench, f"{words[0]} --time, 0.1% of db", [*ours, *words, *window, bench.database],
             perf("kwork", "timehist", *window), events, 30)
    share = os.path.getsize(bench.database) / os.path.getsize(perf_data)
    print(f"\ndatabase size: {share:.2f} of the perf.data's  {verdict(share <= 1)}")


def start_up(bench: Bench) -> None:
    samples = sorted((pathlib.Path(__file__).parents[2] / "samples").glob("*.trace.dat"))
    slowest = max(t.seconds for t in in_turn([[*bench.ours, "report", str(path)] for path in samples], bench.runs))
    print(f"start-up: {slowest * 1000:.0f} ms for the slowest sample, symbols included  {verdict(slowest < 0.05)}")
