"""A NAME.sql in the user's folders is a command, and a copy of a built-in report works as the original does."""
import os
import pathlib

from harness import SAMPLES, SOURCE, analyze, parse_csv, run

KWORK, HCALL = f"{SAMPLES}/arm32-kwork.trace.dat", f"{SAMPLES}/ppc64le-hcall.trace.dat"
LEADER, RT = f"{SAMPLES}/x86-leader.perf.data", f"{SAMPLES}/x86-rt-cyclictest.trace.dat"
USES = {
    "report": ["-S", "-k", "softirq", "-s", "max", KWORK], "latency": ["-n", "NET_RX", KWORK],
    "timehist": ["--min", "1ms", "-g", KWORK], "top": ["-k", "sched", "-n", "ping", KWORK],
    "hcall": ["-L", "-P", "-i", "0.5", HCALL], "switches": ["-t", "751", RT], "sched-timehist": ["-S", KWORK],
    "sched-latency": ["--pids", RT], "explain": ["-t", "751", "-T", "1", RT], "hist": ["--delay", KWORK],
    "diff": ["-s", "p99", "--time-b", "20.3,", KWORK, KWORK], "check": [f"{SAMPLES}/cyclictest.budget", RT],
    "counters": ["--samples", LEADER], "script": ["-F", "time,event", "-e", "irq:*", KWORK], "events": [LEADER],
    "info": [KWORK],
}


def outcome(*words: str) -> tuple[int, str, str]:
    done = run(*words)
    return done.returncode, done.stdout, done.stderr


def write(path: str, text: str) -> None:
    pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(path).write_bytes(text.encode())


def refuses(status: int, message: str, *words: str) -> None:
    result = outcome(*words)
    assert result[:2] == (status, "") and message in result[2], (words, result)


def check_copies() -> None:
    for name, words in USES.items():
        analyze("queries", name, "-o", f"first/my-{name}.sql")
        original = outcome(name, *words)
        assert original[0] in (0, 3) and original[1], (name, original)
        assert outcome(f"my-{name}", *words) == original, name
        assert analyze(f"my-{name}", "--help").replace(f"my-{name}", name).startswith(analyze(name, "--help")), name

    # A column that is added to a copy shows, although the layout does not know it.
    write("first/wider.sql", analyze("queries", "latency").replace(" AS avg_ns,", " AS avg_ns, 7 AS seven,"))
    assert "seven" in analyze("wider", KWORK)

    # A released file declares nothing, and takes the options that it uses.
    write("first/old.sql", pathlib.Path(SOURCE, "tests/compat/0.1-queries/latency.sql").read_text())
    words = ["-n", "NET_RX", "--raise", "last", KWORK]
    assert analyze("old", *words) == analyze("latency", *words)
    refuses(2, "can take only one -n", "old", "-n", "TIMER", *words)
    refuses(2, "old takes no -t", "old", "-t", "1", KWORK)


def check_options() -> None:
    # -m is a flag of hcall, and --top has a value in every built-in report.
    text = '''--: summary Shows its options
--: option -m --least N "a number"
--: option --top "a flag"
--: option --label WORD text "some "
--: help "text"
--: option --by cpu|task "a choice"
--: option --over TIME duration "a duration"
--: rows
SELECT :least AS least, typeof(:least) AS type, :top AS top, typeof(:label) AS label, :by AS "by", :over AS "over";
'''
    wanted = [{"least": "5", "type": "integer", "top": "1", "label": "text", "by": "cpu", "over": "1500"}]
    words = ["-m", "5", "--top", "--label", "7", "--by", "cpu", "--over", "1.5us", "--csv", KWORK]
    for saved in text, "\ufeff" + text.replace("\n", " \r\n"), text.replace(" ", "\t"), text.replace("\n", "\r"):
        write("first/shown.sql", saved)
        assert parse_csv(analyze("shown", *words)) == wanted, saved
    write("first/shown.sql", text)
    assert parse_csv(analyze("--least", "5", "--csv", "shown", KWORK))[0]["least"] == "5"
    assert "--label WORD            some text\n" in analyze("help", "shown")
    assert "\nYour reports:\n" in analyze("--help") and "  shown           Shows its options\n" in analyze("--help")
    refuses(2, "choose from cpu, task", "shown", "--by", "symbol", KWORK)
    refuses(2, "did you mean 'shown'", "shwon", KWORK)

    write("first/plain.sql", "SELECT count(*) AS n FROM kwork WHERE name_matches(name) AND runtime_ns > :least")
    assert analyze("plain", "--csv", "--param", "least=1ms", KWORK) == "n\n9\n"
    assert analyze("plain", "--csv", "--param", "least=1ms", "-n", "nothing", KWORK) == "n\n0\n"
    refuses(1, ":least has no value", "plain", KWORK)


def check_broken_files() -> None:
    for text, message in [
        ('--: option top "x"', "line 1: an option is declared as in"),
        ('\n--: option --n N cuont "x"', "line 2: unknown type 'cuont'"),
        ("--: takes nmae", "did you mean 'name'"),
        ("--: takes name name", "--name is declared twice"),
        ('--: takes name\n--: option -n --number N "x"', "-n is declared twice"),
        ('--: option --output FILE "x"', "--output is taken"),
        ('--: one-of tid "x"\n--: takes tid', "no earlier line declares the option --tid"),
        ('--: takes tid\n--: one-of "x"', "one line such as: one-of"),
        ("--: driver dif", "did you mean 'diff'"),
        ("--: needs luck", "unknown need 'luck'"),
        ("--: classes softirk\nSELECT 1", "did you mean 'softirq'"),
        ("SELECT nothing_such", "first/broken.sql: SQL: no such column"),
        ('--: row "{nope}"\nSELECT 1', "first/broken.sql: text layout: the query has no column nope"),
        ("--: classes nope\nSELECT 1", "first/broken.sql: the directive 'classes'"),
        ("--: rwos", "line 1: unknown directive 'rwos'"),
        ("".join(f'--: option --o{i} "x"\n' for i in range(33)), "at most 32 options"),
        ("S\0E\0L\0", "must be UTF-8"),
    ]:
        write("first/broken.sql", text)
        refuses(1, message, "broken", KWORK)
        assert "  my-events  " in analyze("--help")
        assert analyze("my-events", KWORK) == analyze("events", KWORK)
    assert "warning: first/broken.sql has NUL bytes" in run("--help").stderr


def check_search_order() -> None:
    os.environ["HOME"] = os.getcwd() + "/home"
    for folder in "home/.config/kwork/queries", "settings/kwork/queries", "second", "first":
        os.environ["XDG_CONFIG_HOME"] = "" if folder.startswith("home") else os.getcwd() + "/settings"
        write(f"{folder}/where.sql", f"SELECT '{folder}' AS folder")
        assert analyze("where", "--csv", KWORK) == f"folder\n{folder}\n"
        assert analyze("--help").count("  where  ") == 1

    os.mkfifo("first/pipe.sql")
    for name in "latency", "lat":
        write(f"first/{name}.sql", "SELECT 'mine'")
        assert analyze(name, KWORK) == analyze("my-latency", KWORK)
    assert "first/latency.sql is hidden by the built-in latency" in run("--help").stderr


os.mkdir("first")
os.environ["KWORK_QUERIES"] = "missing::first:second:"
check_copies()
check_options()
check_broken_files()
check_search_order()
