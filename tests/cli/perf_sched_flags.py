"""Each flag of perf 7.3's `sched timehist` and `sched latency` works, or its error names something that does."""
import re

from harness import SAMPLES, analyze, parse_csv, run

TRACE = f"{SAMPLES}/x86-rt-cyclictest.trace.dat"
WORKING = {
    "timehist": "-C 0|--cpu 0|-f|--force|-p 751|--pid 751|-t 751|--tid 751|--next|-S|--with-summary|-v|--verbose|-w|"
                "--wakeups|--prio 19|--show-prio|--state|--symfs .|--time 17.5,17.6",
    "latency": "-C 0|-f|--pids|-s runtime,switch,avg,max,pid|--sort max|-v|--time 17.5,17.6",
}
ADVISED = {
    "timehist": "-g|--call-graph|--no-call-graph|-I|--idle-hist|-k vmlinux|-M|--migrations|-n|-wn|-P|--pre-migrations|"
                "-s|--summary|-V|--cpu-visual|--max-stack 3|--max-stack=3|-MVw",
    "latency": "--CPU 0|-H|--histogram|-p|--hist-mode linear",
}

for command, flags in WORKING.items():
    for flag in flags.split("|"):
        assert analyze("sched", command, *flag.split(), "-i", TRACE), flag

suggested = set()
for command, flags in ADVISED.items():
    for flag in flags.split("|"):
        for words in [*flag.split(), "-i", TRACE], [*flag.split(), TRACE], ["-i", TRACE, *flag.split()]:
            done = run("sched", command, *words)
            advice = re.search(r"error: for perf's -\S+, (?:type (.+?)(?:\. |,| or |$)|.*: kwork-analyze (.*))",
                               done.stderr, re.MULTILINE)
            assert done.returncode == 2 and advice, (words, done.stderr)
            suggested.add(advice[2] or f"sched {command} {advice[1]}")
for line in suggested - {"sched timehist nothing", "sched timehist --vmlinux FILE", "sched latency -C"}:
    analyze(*line.split(), f"{SAMPLES}/x86-kwork.perf.data")

every = parse_csv(analyze("sched-timehist", "--csv", "--show-prio", TRACE))
urgent = [row for row in every if int(row["prio"]) < 100]
assert 0 < len(urgent) < len(every) and {row["prio"] for row in every if row["tid"] == "751"} >= {"19"}
assert parse_csv(analyze("sched-timehist", "--csv", "--show-prio", "--prio", "0,1-99", TRACE)) == urgent
assert sum(int(row["switches"]) for row in parse_csv(analyze("sched-timehist", "--csv", "-S", "--prio", "0-99", TRACE))
           ) == len(urgent)
