"""The manual's analyzer commands and SQL run on the samples, and print what the manual shows."""
import os
import pathlib
import re
import sqlite3
import subprocess
import tempfile

SOURCE = pathlib.Path(os.environ["top_srcdir"])
ENVIRONMENT = {**os.environ, "PATH": os.environ["top_builddir"] + os.pathsep + os.environ["PATH"]}
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]


def run(command, folder):
    return subprocess.run(command, shell=isinstance(command, str), cwd=folder, env=ENVIRONMENT, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def check_console(page, folder):
    """Shown lines must appear in that order. `...` stands for lines left out."""
    count = 0
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block):
            if re.search(r"kwork-record|duckdb| -b\b|--live", command):
                continue
            if command.startswith("cat ") and ">" not in command and not (folder / command[4:]).exists():
                (folder / command[4:]).write_text(shown)
                continue
            done = run(command, folder)
            assert done.returncode == 0 or (done.returncode == 3 and " check " in command), (page, command, done.stdout)
            printed = iter(line.rstrip() for line in done.stdout.splitlines())
            for line in shown.splitlines():
                assert line.strip() in ("", "...") or line.rstrip() in printed, (page, command, line, done.stdout)
            count += 1
    return count


def check_cookbook(folder):
    recipes = re.findall(r"(?ms)^-- .*? (samples/[^\n]+)\n(.*?;)$", "".join(blocks(SOURCE / "docs/schema.md", "sql")))
    for words, sql in recipes:
        done = run(["kwork-analyze", "sql", "--csv", sql, *words.split()], folder)
        assert done.returncode == 0 and len(done.stdout.splitlines()) > 1, (sql, done.stdout)
    return len(recipes)


def check_schema_is_documented(folder):
    assert run("kwork-analyze import samples/x86-leader.perf.data -o schema.db", folder).returncode == 0
    db = sqlite3.connect(folder / "schema.db")
    for name, sql in db.execute("SELECT name, sql FROM sqlite_schema WHERE name NOT GLOB 'ev_*'").fetchall():
        assert " -- " in sql.splitlines()[0], name
        for _, column, *_ in db.execute(f"PRAGMA table_info({name})"):
            described = re.search(rf"(?m)^  ({column} .*|.*\b{column}[,;]?) -- ", sql)
            assert described or "SELECT * FROM" in sql or name == "selection", (name, column)
        assert not name.endswith("_totals") or name == "block_totals" or \
            f"`{name}`" in (SOURCE / "docs/schema.md").read_text(), name


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, name, anchor)
        assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text(), page


with tempfile.TemporaryDirectory() as name:
    scratch = pathlib.Path(name)
    (scratch / "samples").symlink_to(SOURCE / "samples")
    assert sum(check_console(page, scratch) for page in PAGES) >= 30
    assert check_cookbook(scratch) >= 15
    check_schema_is_documented(scratch)
    check_links()
