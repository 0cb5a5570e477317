"""The part `growth`: traces of unusual shapes, each at one and at ten times the size."""
from harness import MOST_MEGABYTES, Bench, in_turn, verdict


def growth(bench: Bench) -> None:
    traces = [bench.generate("small.dat", 1_000_000, 4), bench.generate("large.dat", 10_000_000, 4)]
    small, large = in_turn([[*bench.ours, "hist", trace] for trace in traces], 1)
    print(f"hist: {small.megabytes:.0f} MB; ten times the events: {large.megabytes:.0f} MB  "
          f"{verdict(large.megabytes <= min(2 * small.megabytes, MOST_MEGABYTES))}")
