"""The part `scale`: ten times the events, and hundreds of CPUs."""
from harness import MOST_MEGABYTES, Bench, in_turn, verdict


def scale(bench: Bench, events: int) -> None:
    traces = [bench.generate("small.data", events, 4), bench.generate("large.data", 10 * events, 4),
              bench.generate("wide.data", events, 512)]
    print(f"\n{events} generated events on 4 CPUs, against ten times the events and against 512 CPUs\n")
    for job in (["report"], ["top"], ["timehist"], ["import", "-o", bench.database]):
        small, large, wide = in_turn([[*bench.ours, *job, trace] for trace in traces], min(bench.runs, 3))
        growth, width = large.seconds / small.seconds, wide.seconds / small.seconds
        memory = max(large.megabytes, wide.megabytes)
        print(f"{job[0]:9} {small.seconds:6.3f} s; ten times the events: {growth:4.1f} times; 512 CPUs: "
              f"{width:3.1f} times; at most {memory:.0f} MB  "
              f"{verdict(growth <= 11 and width <= 1.5 and memory <= MOST_MEGABYTES)}", flush=True)
