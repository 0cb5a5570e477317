"""--time and --at take times as people give them, in every command, on traces and databases alike."""
import os
import pathlib

from harness import SAMPLES, SOURCE, analyze, make_trace, parse_csv, query, run

S, MS = 10**9, 10**6
OPEN = 2**63 - 1
NOON = 1711627200 * S  # 2024-03-28T12:00:00Z


def irqs(first_second: int) -> str:
    """Gives ten seconds, in each of which irq N, named after it, runs from 0.2 to 0.3."""
    start = first_second * S
    lines = [f"{start} cpu=0 softirq_raise vec=3"]
    for second in range(10):
        lines += [f"{start + second * S + 200 * MS} cpu=0 irq_handler_entry irq={second} name=at{second}",
                  f"{start + second * S + 300 * MS} cpu=0 irq_handler_exit irq={second} ret=1"]
    return "\n".join(lines + [f"{start + 10 * S} cpu=0 softirq_entry vec=3\n"])


def window(trace: str, text: str) -> tuple[int, int]:
    row, = query(trace, "SELECT from_ns, to_ns, :from_ns AS a, :to_ns AS b FROM selection", "--time", text)
    assert (row["from_ns"], row["to_ns"]) == (row["a"], row["b"]), row
    return int(row["from_ns"]), int(row["to_ns"])


def refused(status: int, cause: str, trace: str, text: str) -> None:
    done = run("report", "--time", text, trace)
    assert done.returncode == status and cause in done.stderr and not done.stdout, (text, done)


def names(*words: str) -> list[str]:
    return sorted(row["name"] for row in parse_csv(analyze(*words, "--csv")))


def check_forms() -> None:
    for text, start_ms, end in [
        ("20.5,21", 20500, 21 * S), ("20.5", 20500, OPEN), ("20.5,0", 20500, OPEN), (",21", 0, 21 * S),
        (" 20.5 , 21 s ", 20500, 21 * S), ("20500ms,+1", 20500, 21500 * MS), (",+2s", 0, 22 * S),
        ("+1.5,+150ms", 21500, 21650 * MS), ("+ 1500 ms, + 7 µs", 21500, 21500 * MS + 7000),
        ("+0.1min,+2μs", 26000, 26 * S + 2000), ("+0,22", 20000, 22 * S), ("+3", 23000, OPEN),
        ("10%/2", 21000, 22 * S - 1), ("0%-10%", 20000, 21 * S - 1), ("10%", 20000, 21 * S - 1),
        ("10%/10", 29000, 30 * S), ("10%/2,10%/3", 21000, 23 * S - 1), ("12.5 % - 50 %", 21250, 25 * S - 1),
        ("50%,", 25000, OPEN), ("50%,+1ms", 25000, 25001 * MS), ("+1,+20%", 21000, 23 * S),
        ("2024-03-28T12:00:03Z,", 23000, OPEN), ("2024-03-28 12:00:03,250Z", 23250, OPEN),
        ("2024-03-28T13:00:03.25+01:00,+1s", 23250, 24250 * MS), ("20240328T120003Z,24", 23000, 24 * S),
        ("2024-03-28 07:00:03,25 -0500,2024-03-28 12:00:04,5 UTC", 23250, 24500 * MS),
        ("2024-03-28t17:30:03+05:30,2024/03/28 12:00:04.0000000019z", 23000, 24 * S + 1),
        ("12:00:03Z,12:00:04Z", 23000, 24 * S), ("2024-03-28T11:00Z,+3603s", 0, 23 * S),
        ("@1711627203.5,+1ms", 23500, 23501 * MS), ("+1 sec,+5 msecs", 21000, 21005 * MS),
        ("+1500MS,+2 seconds", 21500, 23500 * MS), ("[   20.500000],[   21.000000]", 20500, 21 * S),
        ("20.500000:,21.000000:", 20500, 21 * S), ('"2024-03-28T12:00:03Z",', 23000, OPEN),
        ("2024-03-28T12:00:03Z/2024-03-28T12:00:04Z", 23000, 24 * S),
        ("2024-03-28T17:30:03+05:30,17:30:04", 23000, 24 * S), ("07:00:03,07:00:04 -0500", 23000, 24 * S),
        ("Thu 2024-03-28 12:00:03.25 UTC", 23250, OPEN), ("Thu Mar 28 12:00:03 UTC 2024,+1", 23000, 24 * S),
        ("Thu, 28 Mar 2024 12:00:03 GMT,Thu, 28 Mar 2024 12:00:04 GMT", 23000, 24 * S),
        ("[28/Mar/2024:07:00:03 -0500],[28/Mar/2024:07:00:04 -0500]", 23000, 24 * S),
        ("2024-03-28 05:00:03.25 -0700 PDT", 23250, OPEN),
    ]:
        for trace in "noon.data", "noon.db":
            assert window(trace, text) == (start_ms * MS, end), (trace, text, window(trace, text))


def check_local_time() -> None:
    os.environ["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
    assert window("noon.data", "2024-03-28 13:00:03,250,2024-03-28 13:00:04,000") == (23250 * MS, 24 * S)
    assert window("noon.db", "13:00:03,250,+1s") == (23250 * MS, 24250 * MS)
    assert "local time, which makes it 2024-03-28T12:00:03.0" in run("report", "--time", "13:00:03", "noon.db").stderr
    assert "local time" not in run("report", "--time", "12:00:03Z", "noon.db").stderr
    assert window("noon.data", "Mar 28 13:00:03.250000,Mar 28 13:00:04") == (23250 * MS, 24 * S)
    assert window("noon.db", "[Thu Mar 28 13:00:03 2024],Thu 2024-03-28 13:00:04 CET") == (23 * S, 24 * S)
    # With no year, a day is the nearest such: the last December, and the next April.
    assert window("noon.db", "Dec  1 00:00:00,Apr  1 14:00:00") == (0, (20 + 4 * 86400) * S)
    # The name tells which of a repeated hour is meant.
    ends = [window("noon.db", f",2024-10-27 02:30:00 {name}")[1] for name in ("CEST", "CET")]
    assert ends[1] - ends[0] == 3600 * S, ends
    refused(1, "not on CEST at that time", "noon.data", "2024-03-28 13:00:03 CEST")
    refused(1, "repeats that time", "noon.data", "2024-10-27 02:30:00")
    refused(1, "skips that time", "noon.data", "2024-03-31 02:30:00")
    refused(1, "began at 2024-03-28T12:00:00.000000000Z", "noon.data", "2024-03-28 12:00:03,+1s")
    # Here the trace begins on the next day.
    os.environ["TZ"] = "NZDT-13"
    assert window("noon.data", "01:00:03") == (23 * S, OPEN)


def check_refusals() -> None:
    for status, cause, text in [
        (2, "The units are", "+5m"), (2, "one window", "21,22 24,25"), (2, "one window", "21,5,22,5"),
        (2, "second tenth", "10%/0"), (2, "past 100%", "10%/11"), (2, "past 100%", "0%-101%"),
        (2, "do not adjoin", "10%/1,10%/3"), (2, "ends before it starts", "20%-10%"),
        (2, "a length has a +", "+1s,150ms"), (2, "not by another name", "2024-03-28 12:00:03 CET"),
        (2, "a date is written", "2024-03-28T25:00:00Z"), (1, "no such day", "2023-02-29T12:00:00Z"),
        (1, "between 1970", "9999-01-01T00:00Z"), (1, "outside the trace", "+11s,"),
        (1, "A + counts from its start", "1s,2s"), (2, "The units are", "+9999999999h"),
        (2, "Add its unit", "21000000000,22000000000"), (2, "Add its unit", "@1711627203500"),
        (1, "no such day", "Feb 30 12:00:00"), (2, "one window", "21/22"),
    ]:
        refused(status, cause, "noon.data", text)
    refused(1, "no wall-clock reference", "later.dat", "2024-03-28T12:00:03Z")
    refused(1, "import the trace again", str(next(pathlib.Path(SOURCE, "tests/compat/0.1").glob("*.db*"))), "12:00:03Z")
    make_trace("empty.dat", "enable irq_handler_entry irq_handler_exit\n")
    refused(1, "no events", "empty.dat", "+1,+1")


def check_references() -> None:
    """trace-cmd's --date moves the times themselves, and --ts-offset moves them away from the date again."""
    date = f'option 1 "{(NOON - 20 * S) // 1000:#x}\\x00"\n'
    make_trace("date.dat", date + irqs(20))
    make_trace("moved.dat", date + f'option 7 "{5 * S}\\x00"\n' + irqs(20))
    make_trace("offset.dat", f'option 7 "{5 * S}\\x00"\n' + irqs(20))
    analyze("convert", "date.dat", "-o", "date.data")
    analyze("convert", "noon.data", "-o", "noon.dat")
    for trace in "noon.data", "noon.db", "noon.dat", "date.dat", "date.data", "moved.dat":
        assert names("report", "--time", "2024-03-28T12:00:03Z,+1s", trace) == ["at3"], trace
        assert "date,2024-03-28T12:00:00.000000000Z" in analyze("info", "--csv", trace), trace
    assert "no wall-clock reference" in analyze("info", "offset.dat")


def check_last_exit() -> None:
    """Where only some tasks were recorded, the record of an exit can be the end of the trace."""
    make_trace("exit.data", "cover tasks=some tids=7\n1000 cpu=0 sched_switch prev_pid=0 next_pid=7\n"
               "1500 cpu=0 tid=7 irq_handler_entry irq=1 name=a\n3000 cpu=0 tid=7 exit parent=1\n")
    assert window("exit.data", "50%/2") == (2000, 3000)


def check_commands() -> None:
    analyze("convert", "noon.data", "--time", "+2s,+2s", "-o", "cut.dat")
    assert names("report", "cut.dat") == ["at2", "at3"]
    analyze("export", "noon.db", "later.dat", "--time", "10%/5", "--table", "kwork", "-o", "both")
    exported = [parse_csv(path.read_text()) for path in sorted(pathlib.Path("both/kwork").rglob("*.csv"))]
    assert sorted(int(rows[0]["start_ns"]) for rows in exported) == [24200 * MS, 104200 * MS], exported
    assert names("diff", "--time", "+2,+1", "noon.data", "later.dat") == ["at2"]
    assert names("diff", "--time", "12:00:02Z,+1", "--time-b", "10%/6", "noon.data", "later.dat") == ["at2", "at5"]
    for command in ["html", "-o", "-"], ["script"], ["convert", "--to", "perfetto"], ["convert", "--to", "folded"]:
        assert analyze(*command, "--time", "+2,+1", "noon.db") == analyze(*command, "--time", "22,23", "noon.db")

    trace = f"{SAMPLES}/x86-rt-cyclictest.trace.dat"
    first = int(query(trace, "SELECT value FROM meta WHERE key = 'first_ns'")[0]["value"])
    story = analyze("explain", "--at", "17.680000001", trace)
    assert "cyclictest" in story and analyze("explain", "--at", f"+{17680000001 - first} ns", trace) == story


make_trace("noon.data", f"record 80 u64=29 u32=1,1 u64={NOON - 5 * S},{15 * S}\n" + irqs(20), "--pipe")
make_trace("later.dat", irqs(100))
analyze("import", "noon.data", "-o", "noon.db")
check_forms()
check_local_time()
check_refusals()
check_references()
check_last_exit()
check_commands()
