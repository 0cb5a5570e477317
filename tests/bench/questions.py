"""The part `ask`: the SQL in questions.sql, against the import's time and against DuckDB."""
import csv
import io
import pathlib
import re
import shutil
import subprocess

from harness import Bench, Command, in_turn, measure, output, verdict

DUCKDB_PATIENCE = 20  # seconds
TIMED_OUT = 124
QUESTIONS = pathlib.Path(__file__).with_name("questions.sql")
QUESTION_VALUES = """SELECT (SELECT tid FROM slices WHERE tid > 0 GROUP BY tid ORDER BY count(*) DESC, tid) AS tid,
    (SELECT sum(value) / 2 FROM meta WHERE key IN ('first_ns', 'last_ns')) AS middle"""


def duckdb_on_export(bench: Bench) -> Command:
    """DuckDB gets the exported tables in a file of its own, so that it parses no CSV while it is timed."""
    folder, duck = bench.scratch / "export", [*bench.duckdb, "-csv", str(bench.scratch / "bench.duckdb")]
    output([*bench.ours, "export", bench.database, "-o", str(folder)])
    copies = [f"COPY {path.stem} FROM '{path}' (HEADER)" for path in folder.glob("*.csv")
              if re.search(rf"\b{path.stem}\b", QUESTIONS.read_text())]
    output([*duck, "-c", (folder / "schema.sql").read_text() + ";".join(copies)])
    return [*duck, "-readonly", "-c"]


def ask_duckdb(bench: Bench, theirs: Command, ours: Command) -> str:
    def cells(command: Command) -> list[list[str]]:
        return [["" if cell == "NULL" else cell for cell in row]
                for row in csv.reader(io.StringIO(output(command)))][1:]

    try:
        same = cells(["timeout", str(DUCKDB_PATIENCE), *theirs]) == cells(ours)
    except subprocess.CalledProcessError as error:
        return f"over {DUCKDB_PATIENCE}" if error.returncode == TIMED_OUT else "failed"
    bench.agrees &= same
    return f"{measure(theirs).seconds:.3f}" if same else "DIFFERENT"


def ask(bench: Bench, perf_data: str) -> None:
    importing = in_turn([[*bench.ours, "import", perf_data, "-o", bench.database]], 1)[0].seconds
    values = bench.rows("sql", bench.database, QUESTION_VALUES)[0]
    duck = duckdb_on_export(bench) if shutil.which(bench.duckdb[0]) else None
    print(f"\n{'question':32}  ours s of import  our MB DuckDB s")
    for name, sql in re.findall(r"(?ms)^-- name: ([^\n]+)\n(.*?);$", QUESTIONS.read_text()):
        sql = re.sub(r":(tid|middle)", lambda match: values[match[1]], sql)
        ours = [*bench.ours, "sql", "--csv", bench.database, sql]
        us = in_turn([ours], bench.runs)[0]
        print(f"{name:32} {us.seconds:7.3f} {us.seconds / importing:9.2f} {us.megabytes:7.0f} "
              f"{ask_duckdb(bench, [*duck, sql], ours) if duck else 'absent':>8}  "
              f"{verdict(us.seconds <= 2 * importing)}", flush=True)
