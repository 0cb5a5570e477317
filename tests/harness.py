"""Shared by the Python tests here. Importing it enters a scratch folder."""
import csv
import io
import os
import subprocess
import tempfile

BUILD = os.environ["top_builddir"]
SOURCE = os.environ["top_srcdir"]
SAMPLES = f"{SOURCE}/samples"
# The names that the workload of the sample traces gives its tasks.
AWKWARD_NAMES = {"Web Content", 'a,b "c"', "=1+2", "x ==> y:1 [0]", "작업자", "<b>&amp;"}

_scratch = tempfile.TemporaryDirectory()
os.chdir(_scratch.name)


def run(*words: str) -> subprocess.CompletedProcess:
    """Runs the analyzer, whatever its status."""
    return subprocess.run([f"{BUILD}/kwork-analyze", *words], capture_output=True, text=True, errors="replace",
                          stdin=subprocess.DEVNULL)


def analyze(*words: str) -> str:
    done = subprocess.run([f"{BUILD}/kwork-analyze", *words], capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, (words, done.stderr)
    return done.stdout.decode()


def parse_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text, newline="")))


def query(trace: str, sql: str, *options: str) -> list[dict[str, str]]:
    return parse_csv(analyze("sql", "--csv", "--no-formula-guard", trace, sql, *options))


def make_trace(path: str, script: str, *options: str) -> None:
    subprocess.run([f"{BUILD}/tests/mktrace", *options, "-o", path], input=script.encode(), check=True)
