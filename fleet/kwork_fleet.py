"""Turns traces into Parquet tables, partitioned by trace. Run it with spark-submit; spark.md is its manual.

Executors run `kwork-analyze export` into a work folder, and Spark turns those files into Parquet, so no row passes
through Python. A finished batch becomes the folder READY by one rename, and then moves into place. A run that finds
READY finishes the move, and one that finds WORK throws it away.
"""
import argparse
import fcntl
import functools
import gzip
import itertools
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, NoReturn, Optional

from pyspark.sql import DataFrame, SparkSession, functions

Columns = dict[str, str]
Schema = dict[str, Columns]

WORK, READY, LOCK, SCHEMA = "_work", "_ready", "_lock", "_schema.json"
LEDGER = "fleet_traces"
LEDGER_COLUMNS = {"path": "STRING", "size": "BIGINT", "modified_ns": "BIGINT", "tables": "STRING", "error": "STRING",
                  "warnings": "STRING"}
EVERY_TABLE = "*"
# What fleet.sql reads. These are small, whatever the length of a trace.
QUERIED_TABLES = {"meta", "sources", "selected_cpus", "run_totals", "delay_totals"}
# Each type can hold the values of those before it, and its name sorts after theirs.
SPARK_TYPES = {"BIGINT": "BIGINT", "DOUBLE PRECISION": "DOUBLE", "VARCHAR": "STRING"}
# Spark takes "" for NULL too, unless nullValue is some text that no field holds.
CSV_OPTIONS = {"header": "true", "multiLine": "true", "lineSep": "\n", "escape": '"', "nullValue": "\0",
               "mode": "FAILFAST"}
USAGE_STATUS = 2


class Trace(NamedTuple):
    """A row of the ledger."""
    path: str
    size: Optional[int]
    modified_ns: Optional[int]
    tables: str
    error: Optional[str] = None
    warnings: Optional[str] = None
    trace: str = ""


class Export(NamedTuple):
    """What an executor made of one trace. Misuse is no fault of the trace's, and ends the run."""
    trace: Trace
    schema: Schema
    tables_with_rows: list[str]
    is_misuse: bool = False


def say(message: str) -> None:
    print(f"kwork_fleet: {message}", file=sys.stderr)


def refuse(message: str) -> NoReturn:
    say(message)
    sys.exit(USAGE_STATUS)


def find_traces(path: Path, output: Path) -> Iterator[Path]:
    """A folder with a file called data is one trace, as `perf record --threads` writes it.

    Inside a folder, a pipe would hang an executor, and a link to a folder could make a loop.
    """
    if not os.path.isdir(path) or os.path.isfile(path / "data") or not os.access(path, os.R_OK):
        yield Path(os.path.realpath(path))
    elif path.resolve() != output:
        for entry in sorted(path.iterdir()):
            is_special = os.path.islink(entry) if os.path.isdir(entry) else entry.is_fifo() or entry.is_socket()
            if not entry.name.startswith(".") and not is_special:
                yield from find_traces(entry, output)


def describe(path: Path, tables: str) -> Trace:
    """The size and time cover the files of a perf.data folder, and a database's write-ahead log."""
    text = os.fsencode(path).decode(errors="backslashreplace")
    try:
        parts = [part.stat() for part in (path.iterdir() if path.is_dir() else [path])]
        if os.path.isfile(f"{path}-wal") and os.path.getsize(f"{path}-wal"):
            parts.append(os.stat(f"{path}-wal"))
    except OSError:
        return Trace(text, None, None, tables)
    return Trace(text, sum(part.st_size for part in parts), max((p.st_mtime_ns for p in parts), default=0), tables)


def free_name(path: Path, is_shared: bool, taken: set[str]) -> str:
    """As in export, a trace goes by its file's name, or else by its path. A long path keeps its end."""
    short, long = (re.sub(r"[^\w.-]", "_", text, flags=re.ASCII)[-200:] for text in (path.name, str(path)[1:]))
    names = itertools.chain([long] if is_shared else [short, long], (f"{long}-{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


def join_tables(*lists: str) -> str:
    return EVERY_TABLE if EVERY_TABLE in lists else ",".join(sorted(set(",".join(lists).split(","))))


def plan(paths: list[Path], tables: str, ledger: dict[str, Trace], retry: bool) -> list[tuple[Path, Trace]]:
    """The traces that are new, have changed or lack a table. One that has since been deleted keeps its rows."""
    taken = {trace.trace for trace in ledger.values()}
    uses = Counter(path.name for path in paths)
    due = []
    for path in paths:
        now = describe(path, tables)
        before = ledger.get(now.path)
        if not before:
            now = now._replace(trace=free_name(path, uses[path.name] > 1, taken))
            taken.add(now.trace)
            due.append((path, now))
            continue
        now = now._replace(trace=before.trace, tables=join_tables(tables, before.tables))
        differs = (now.size, now.modified_ns, now.tables) != (before.size, before.modified_ns, before.tables)
        if (differs and now.size is not None) or (retry and before.error):
            due.append((path, now))
    return due


def read_schema(path: Path) -> Schema:
    """Both engines ignore the case of names. A field called trace makes way for the partition's column."""
    schema: Schema = defaultdict(dict)
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(path.read_text(encoding="utf-8"))
        for table, column, kind in database.execute("SELECT t.name, lower(c.name), c.type FROM sqlite_master AS t, "
                                                    "pragma_table_info(t.name) AS c ORDER BY t.name, c.cid"):
            schema[table]["trace_" if column == "trace" else column] = SPARK_TYPES[kind]
    return dict(schema)


def has_rows(path: Path) -> bool:
    with gzip.open(path) as file:
        return bool(file.readline() and file.read(1))


def export(analyzer: str, work: Path, task: tuple[Path, Trace]) -> Export:
    """Runs on an executor, and again if Spark retries the task."""
    path, trace = task
    if not shutil.which(analyzer):
        return Export(trace._replace(error=f"an executor has no program {analyzer}; see --analyzer"), {}, [], True)
    folder = work / "csv" / f"trace={trace.trace}"
    tables = [] if trace.tables == EVERY_TABLE else ["--table", trace.tables]
    done = subprocess.run([analyzer, "export", str(path), "-f", "-o", str(folder), "--compression", "gzip", "-z", "1",
                           *tables], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    said = "\n".join(line for line in done.stderr.splitlines() if ": note: " not in line) or None
    if done.returncode:
        error = said or f"kwork-analyze ended with status {done.returncode}"
        return Export(trace._replace(error=error), {}, [], done.returncode == USAGE_STATUS)
    schema = read_schema(folder / "schema.sql")
    return Export(trace._replace(warnings=said), schema, [t for t in schema if has_rows(folder / f"{t}.csv.gz")])


def widen(schemas: list[Schema]) -> Schema:
    widest: Schema = {}
    for schema in schemas:
        for table, columns in schema.items():
            known = widest.setdefault(table, {})
            known.update({name: max(kind, known.get(name, kind)) for name, kind in columns.items()})
    return widest


def quoted(name: str, mark: str = "`") -> str:
    return mark + name.replace(mark, 2 * mark) + mark


def declare(columns: Columns) -> str:
    return ", ".join(f"{quoted(name)} {kind}" for name, kind in columns.items())


def with_trace(columns: Columns) -> Columns:
    return {**columns, "trace": "STRING"}


def conform(rows: DataFrame, columns: Columns) -> DataFrame:
    return rows.selectExpr(*(f"CAST({quoted(name) if name in rows.columns else 'NULL'} AS {kind}) AS {quoted(name)}"
                             for name, kind in with_trace(columns).items()))


class Fleet:
    """The output folder, which the driver and all executors see under one path."""

    def __init__(self, spark: SparkSession, folder: Path) -> None:
        self.spark, self.folder, self.work = spark, folder, folder / WORK

    def schema(self) -> Schema:
        path = self.folder / SCHEMA
        schema: Schema = json.loads(path.read_text()) if path.exists() else {LEDGER: LEDGER_COLUMNS}
        return schema

    def read(self, table: str, columns: Columns) -> DataFrame:
        (self.folder / table).mkdir(exist_ok=True)
        return self.spark.read.schema(declare(with_trace(columns))).parquet(f"file:{self.folder / table}")

    def ledger(self) -> dict[str, Trace]:
        if not (self.folder / SCHEMA).exists():
            return {}
        return {row.path: Trace(*row) for row in self.read(LEDGER, LEDGER_COLUMNS).collect()}

    def read_exports(self, table: str, exports: list[Export]) -> Iterator[DataFrame]:
        """Spark reads CSV by position, so only files with the same columns are read together."""
        files = defaultdict(list)
        for done in exports:
            if table in done.tables_with_rows:
                files[declare(done.schema[table])].append(
                    f"file:{self.work}/csv/trace={done.trace.trace}/{table}.csv.gz")
        for columns, paths in files.items():
            reader = self.spark.read.schema(f"{columns}, trace STRING").options(**CSV_OPTIONS)
            yield reader.option("basePath", f"file:{self.work}/csv").csv(paths)

    def prepare(self, exports: list[Export]) -> None:
        """Writes a batch as READY, where an empty partition stands for one that is to go."""
        staged = self.work / "parquet"
        names = [done.trace.trace for done in exports]
        before = self.schema()
        schema = widen([before, *(done.schema for done in exports)])
        for table, columns in schema.items():
            parts = list(self.read_exports(table, exports))
            if table == LEDGER:
                parts = [self.spark.createDataFrame([done.trace for done in exports], declare(with_trace(columns)))]
            # Parquet files that disagree on a column's type cannot be read together, so the earlier ones are redone.
            if any(columns[name] != kind for name, kind in before.get(table, {}).items()):
                parts.append(self.read(table, before[table]).where(~functions.col("trace").isin(names)))
            if parts:
                rows = functools.reduce(DataFrame.union, (conform(part, columns) for part in parts))
                rows.write.parquet(f"file:{staged / table}", partitionBy="trace", compression="zstd")
            for name in names:
                if (self.folder / table / f"trace={name}").exists():
                    (staged / table / f"trace={name}").mkdir(parents=True, exist_ok=True)
        (staged / SCHEMA).write_text(json.dumps(schema))
        staged.rename(self.folder / READY)

    def publish(self) -> None:
        """Can be cut short and run again. The queries join with meta, so a new trace shows only once it is whole."""
        ready = self.folder / READY
        for part in sorted(ready.glob("*/trace=*"), key=lambda part: part.parent.name in ("meta", LEDGER)):
            place = self.folder / part.relative_to(ready)
            place.parent.mkdir(exist_ok=True)
            if place.exists():
                shutil.rmtree(place)
            if any(part.iterdir()):
                part.rename(place)
        if (ready / SCHEMA).exists():
            (ready / SCHEMA).replace(self.folder / SCHEMA)
        for leftover in ready, self.work:
            if leftover.exists():
                shutil.rmtree(leftover)
        self.write_views()

    def write_views(self) -> None:
        """Declares each table with the columns of all its traces, as export does for its folders."""
        spark, duckdb = [], []
        for table, columns in self.schema().items():
            place, name = self.folder / table, quoted(table, '"')
            place.mkdir(exist_ok=True)
            address = f"file:{place}".replace("'", "\\'")
            spark.append(f"CREATE OR REPLACE TEMPORARY VIEW {quoted(table)} ({declare(with_trace(columns))})\n"
                         f"USING parquet OPTIONS (path '{address}');\n")
            nulls = ", ".join(f"NULL::{kind} AS " + quoted(column, '"') for column, kind in with_trace(columns).items())
            files = quoted(f"{place}/trace=*/*.parquet", "'")
            rows = f"\nUNION ALL BY NAME FROM read_parquet({files}, union_by_name = true, " \
                "hive_types = {'trace': VARCHAR})" if any(place.glob("trace=*")) else ""
            duckdb.append(f"CREATE OR REPLACE VIEW {name} AS SELECT {nulls} WHERE false{rows};\n")
        for engine, views in ("spark", spark), ("duckdb", duckdb):
            (self.folder / f"{engine}.sql").write_text("\n".join(views), encoding="utf-8")

    def add(self, batch: list[tuple[Path, Trace]], analyzer: str) -> None:
        (self.work / "csv").mkdir(parents=True)
        tasks = self.spark.sparkContext.parallelize(batch, len(batch))
        exports = tasks.map(functools.partial(export, analyzer, self.work)).collect()
        for done in exports:
            if done.is_misuse:
                refuse(str(done.trace.error))
        self.prepare(exports)
        self.publish()


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="kwork_fleet.py", description="Turn traces into Parquet tables.")
    parser.add_argument("traces", metavar="TRACE", nargs="+", help="a trace, or a folder of them")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="where the tables go")
    parser.add_argument("--table", metavar="NAMES", action="append", help="only these, and what fleet.sql reads")
    parser.add_argument("--analyzer", metavar="PATH", default="kwork-analyze", help="the program, on the executors")
    parser.add_argument("--batch", metavar="N", type=int, default=500, help="keep the work done after each N traces")
    parser.add_argument("--retry", action="store_true", help="try the traces that failed before again")
    options = parser.parse_intermixed_args(words)
    if options.batch < 1:
        parser.error("--batch takes a number from 1 up")
    for path in *options.traces, options.output:
        if re.match(r"\w+://", path):
            parser.error(f"{path} is a URL; give a path that the driver and the executors have mounted")
    options.output = Path(options.output).resolve()
    if re.search(r"[][*?{}\\]", str(options.output)):
        parser.error(f"Spark and DuckDB would take {options.output} for a pattern; choose a name without []*?{{}}\\")
    if os.sep in options.analyzer:
        options.analyzer = os.path.abspath(options.analyzer)
    chosen = re.findall(r"[^,\s]+", ",".join(options.table or [EVERY_TABLE]).lower())
    options.table = join_tables(*chosen, *QUERIED_TABLES)
    return options


def run(options: argparse.Namespace) -> int:
    fleet = Fleet(SparkSession.builder.appName("kwork_fleet").getOrCreate(), options.output)
    fleet.publish()
    paths = list(dict.fromkeys(path for word in options.traces for path in find_traces(Path(word), fleet.folder)))
    if not paths:
        refuse(f"there is no file in {', '.join(options.traces)}")
    due = plan(paths, options.table, fleet.ledger(), options.retry)
    for start in range(0, len(due), options.batch):
        fleet.add(due[start:start + options.batch], options.analyzer)
    ledger = fleet.ledger()
    traces = [ledger[describe(path, options.table).path] for path in paths]
    for trace in traces:
        if trace.error:
            say(f"{trace.trace} failed: {trace.error}")
    failed, warned = sum(bool(trace.error) for trace in traces), sum(bool(trace.warnings) for trace in traces)
    say(f"{len(due)} traces read, {len(paths) - len(due)} read before; {failed} failed and {warned} have warnings, "
        f"as the table {LEDGER} tells")
    return 1 if failed else 0


def main(words: list[str]) -> int:
    options = parse(words)
    folder = options.output
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (folder / LOCK).exists():
            refuse(f"{folder} holds files that this job did not write; choose another folder")
        lock = open(folder / LOCK, "w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        refuse(f"another run is writing to {folder}")
    except OSError as error:
        refuse(f"cannot write to {folder}: {error.strerror}")
    with lock:
        return run(options)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    finally:
        # Left to the JVM's exit, executors are killed, and their errors bury the job's last lines.
        if session := SparkSession.getActiveSession():
            session.stop()
