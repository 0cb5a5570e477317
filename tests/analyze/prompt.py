"""The sql prompt, typed at through a pseudo-terminal."""
import os
import pty
import select
import subprocess
import tempfile

ANALYZE = os.environ["top_builddir"] + "/kwork-analyze"
TRACE = os.environ["top_srcdir"] + "/samples/ppc64le-hcall.trace.dat"


class Terminal:
    def __init__(self, home, *words, **environment):
        self.pid, self.fd = pty.fork()
        if not self.pid:
            plain = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
            os.execve(ANALYZE, [ANALYZE, "sql", *words], {**plain, "HOME": home, "TERM": "xterm", **environment})
        self.read_until("kwork> ")

    def read_until(self, *texts):
        seen = b""
        position = 0
        for text in texts:
            while text.encode() not in seen[position:]:
                assert select.select([self.fd], [], [], 60)[0], (text, seen)
                seen += os.read(self.fd, 65536)
            position = seen.index(text.encode(), position)
        return seen.decode()

    def type(self, keys, *wanted):
        os.write(self.fd, keys.encode())
        return self.read_until(*wanted)

    def interrupt_until(self, text):
        """Ctrl-C is lost if it comes just before a statement or a read starts, so press it until it lands."""
        seen = b""
        for _ in range(100):
            os.write(self.fd, b"\x03")
            while select.select([self.fd], [], [], 0.5)[0]:
                seen += os.read(self.fd, 65536)
            if text.encode() in seen:
                return
        raise AssertionError(seen)

    def leave(self):
        os.write(self.fd, b".quit\r")
        assert os.waitpid(self.pid, 0)[1] == 0


with tempfile.TemporaryDirectory() as home:
    terminal = Terminal(home, TRACE)
    terminal.type(".tables\r", "ev_hcall_entry", "timeline", "kwork> ")
    terminal.type(".schema gaps\r", "CREATE TABLE gaps", "The last moment before the loss", "kwork> ")
    terminal.type("-- a remark\r.schema cpus\r", "CREATE TABLE cpus", "kwork> ")
    terminal.type("SELECT count(*) + 1\r", "...> ")
    terminal.type("FROM hcalls;\r", "1199", "kwork> ")
    assert "\x1b[1;31merror:" in terminal.type("SELECT nothing_here;\r", "no such column", "kwork> ")
    terminal.type("SELECT unfinished\r", "...> ")
    terminal.interrupt_until("kwork> ")
    terminal.type(".mode json\r", "\n", "kwork> ")
    endless = "SELECT 40 + 2 AS n; SELECT count(*) FROM timeline a, timeline b, timeline c;\r"
    terminal.type(endless, '{"n":42}')
    terminal.interrupt_until("interrupted")
    terminal.type("SELECT 6 * 9 AS n;\r", '{"n":54}', "kwork> ")
    terminal.leave()

    terminal = Terminal(home + "/unsaved", TRACE)
    terminal.type(".sch\tev_hcall_exit\r", "-- Columns: ts INTEGER", "retval INTEGER", "kwork> ")
    terminal.type("CREATE TEMP VIEW mine AS SELECT * FROM gaps;\r.schema mine\r", "Columns: start_ns", "kwork> ")
    terminal.type("CREATE TEMP TABLE kept AS SELECT * FROM gaps;\r.schema kept\r", "TABLE kept(", "cause", "kwork> ")
    terminal.type("SELECT coun\t(h.retv\t) + 2 FROM hcalls AS h, selectio\t;\r", "1200", "kwork> ")
    with open(f"{home}/a script.sql", "w", newline="") as script:
        script.write(f".mode csv\r\n.output '{home}/rows.csv'\r\nSELECT\r\n.5 AS a;\r\n"
                     "SELECT 2 AS b;\r\n.output\r\n\r\nSELECT nmae FROM tasks, sources;\r\n")
    terminal.type(f".read {home}/a script.sql\r", "a script.sql: ", "(line 8, column 8); did you mean name?", "kwork> ")
    with open(f"{home}/rows.csv") as written:
        assert written.read().split() == ["a", "0.5", "b", "2"]
    terminal.type(f".output {home}/a script.sql\r", "error:", "kwork> ")
    terminal.type(".timer on\rSELECT 1;\r", "Time: ", "kwork> ")
    terminal.type(".tabels\r", "did you mean '.tables'?", "kwork> ")
    terminal.leave()

    terminal = Terminal(home + "/unsaved", TRACE, "--attach", f"old={TRACE}")
    terminal.type(".tables old.ev%\r", "old.ev_hcall_entry", "kwork> ")
    terminal.type(".schema old.hcalls\r", "-- Columns: start_ns INTEGER", "kwork> ")
    assert "error" not in terminal.type(".mode csv\r.headers on\r.mode column\rSELECT 6 * 7;\r", "-----", "42")
    terminal.leave()

    terminal = Terminal(home, TRACE, NO_COLOR="1")
    terminal.type("\x1b[A\x1b[A\r", "54", "kwork> ")
    assert "\x1b[1;31m" not in terminal.type("SELECT nothing_here;\r", "no such column", "kwork> ")
    terminal.leave()

    # The prompt cannot know its statements beforehand, yet a trace answers them as its database does.
    subprocess.run([ANALYZE, "import", TRACE, "-o", f"{home}/trace.db"], check=True)
    tables = "hcalls kwork slices waits ev_hcall_entry main.ev_hcall_entry main.hcalls event_totals blocks".split()
    counts = ", ".join(f"(SELECT count(*) FROM {table})" for table in tables)
    statements = (f"CREATE TEMP VIEW spans AS SELECT json_array({counts}, sum(count), "
                  "(SELECT sum(count) FROM main.hcall_totals)) AS counts FROM hcall_totals; "
                  "SELECT counts || upper(' done') AS answer FROM spans;\r")
    answers = []
    for options in [], ["-C", "1"]:
        for path in TRACE, f"{home}/trace.db":
            terminal = Terminal(home, path, *options)
            answers.append(terminal.type(statements, "DONE", "kwork> ").split(" DONE")[0].split()[-1])
            terminal.leave()
    assert answers[0] == answers[1] != answers[2] == answers[3] and answers[0].startswith("[1198,"), answers
