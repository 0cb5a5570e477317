"""Repeated filters add up, and an option or an input that could mislead gets a warning."""
import pathlib

from harness import SAMPLES, SOURCE, analyze, make_trace, parse_csv, query, run

KWORK, HCALL = f"{SAMPLES}/arm32-kwork.trace.dat", f"{SAMPLES}/ppc64le-hcall.trace.dat"
LEADER, RT = f"{SAMPLES}/x86-leader.perf.data", f"{SAMPLES}/x86-rt-cyclictest.trace.dat"


def rows(command: str, trace: str, *options: str) -> set[tuple]:
    """A rank depends on the other rows, so it is left out."""
    found = parse_csv(analyze(*command.split(), "--csv", *options, trace))
    return {tuple(value for name, value in row.items() if name != "rank") for row in found}


def check_filters_add_up() -> None:
    calls = [row["name"] for row in parse_csv(analyze("hcall", "--csv", HCALL))]
    counted = [row["comm"] for row in query(LEADER, "SELECT DISTINCT comm FROM samples WHERE comm NOT NULL")]
    for commands, trace, option, first, second in [
        ("report,latency,timehist,hist,explain -T 9999", KWORK, "-n", "NET_RX", "TIMER"),
        ("report,latency,timehist,hist", KWORK, "-k", "softirq", "workqueue"),
        ("report,latency,timehist,switches,script,top --per-cpu", KWORK, "-C", "0", "1"),
        ("top,switches,sched-timehist,sched-timehist -S,sched-latency,script", KWORK, "-n", "ping", "ksoftirqd/0"),
        ("top,switches,sched-timehist,sched-latency,script,hist,explain -T 9999", RT, "-t", "751", "752"),
        ("top,switches,sched-timehist,sched-latency,script,hist", RT, "-p", "751", "752"),
        (f"diff {KWORK}", KWORK, "-n", "NET_RX", "TIMER"),
        ("events", KWORK, "-n", "sched_switch", "irq:softirq_entry"),
        ("hcall", HCALL, "-n", calls[0], calls[1]),
        ("counters --samples", LEADER, "-n", counted[0], counted[1]),
    ]:
        for command in commands.split(","):
            one, other = rows(command, trace, option, first), rows(command, trace, option, second)
            assert one - other and other - one, (command, option)
            assert rows(command, trace, option, first, option, second, option, first) == one | other, (command, option)


def check_released_copies() -> None:
    """They compare with one name. So they either give the whole table, through today's parts, or refuse."""
    words = ["--csv", "-n", "NET_RX", "-n", "TIMER", KWORK]
    for name in "report", "latency", "timehist", "top", "switches", "sched-timehist", "sched-latency", "events":
        done = run(name, "--query-file", f"{SOURCE}/tests/compat/0.1-queries/{name}.sql", *words)
        assert (done.returncode, done.stdout) == (2, "") and "can take only one -n" in done.stderr, name
    released = analyze("hist", "--query-file", f"{SOURCE}/tests/compat/0.1-queries/hist.sql", *words).splitlines()
    width = released[0].count(",") + 1
    assert released == [",".join(row.split(",")[:width]) for row in analyze("hist", *words).splitlines()]
    pathlib.Path("mine.sql").write_text("SELECT ':name' AS text -- not :name\nWHERE :name IS NOT NULL")
    assert analyze("report", "--query-file", "mine.sql", *words) == "text\n:name\n"


def check_windows() -> None:
    done = run("report", "--time", "20.1,20.2", "--time", "20.3,20.4", KWORK)
    assert "warning: --time 20.3,20.4 replaces --time 20.1,20.2" in done.stderr
    assert done.stdout == analyze("report", "--time", "20.3,20.4", KWORK)
    assert "--hcall 8 replaces --hcall 4" in run("hcall", "--hcall", "4", "--hcall", "8", HCALL).stderr
    assert "replaces" not in run("top", *"-n a -n b -t 1 -t 2 -C 0 -C 1 -k irq -k nmi".split(), KWORK).stderr
    assert "replaces" not in run("diff", "--time", "20.1,20.2", "--time-b", "20.3,20.4", KWORK, KWORK).stderr


def check_parameters() -> None:
    for text, value, kind in [("1ms", "1000000", "integer"), ("1.5us", "1500", "integer"), ("2", "2", "integer"),
                              ("-2s", "-2000000000", "integer"), ("2.5", "2.5", "real"),
                              ("ms", "ms", "text"), ("1msg", "1msg", "text")]:
        assert query(KWORK, "SELECT :x AS x, typeof(:x) AS kind", "--param", f"x={text}") == [
            {"x": value, "kind": kind}], text
    assert ":x is the text '1msec'" in run("sql", "SELECT :x", "--param", "x=1msec", KWORK).stderr
    # The names of the filters are free for a statement's own use.
    assert query(KWORK, "SELECT :pid || :kwork AS x", "--param", "pid=[a", "--param", "kwork=b") == [{"x": "[ab"}]


def check_warnings() -> None:
    for text in "", "\ufeff\r\n", "-- SELECT 1", "/* SELECT 1; */ ;;", "--: rows\n":
        pathlib.Path("empty.sql").write_text(text, encoding="utf-8")
        for words in ["sql", "empty.sql"], ["report", "--query-file", "empty.sql"]:
            done = run(*words, KWORK)
            assert done.returncode == 0 and "warning: empty.sql has no SQL statement" in done.stderr, text
    assert "warning" not in run("sql", "/* first */ SELECT 1", KWORK).stderr

    make_trace("counter.dat", "1 cpu=0 irq_handler_entry irq=1 name=a\n2 cpu=0 irq_handler_exit irq=1\n",
               "--clock", "counter")
    for words in ["sql", "SELECT sum(runtime_ns) FROM kwork"], ["export", "-f", "--table", "kwork", "-o", "out"]:
        done = run(*words, "counter.dat")
        assert done.returncode == 0 and "clock (counter) does not count time" in done.stderr, done
        assert "clock" not in run(*words, KWORK).stderr
    assert pathlib.Path("out/kwork.csv").exists()


check_filters_add_up()
check_released_copies()
check_windows()
check_parameters()
check_warnings()
