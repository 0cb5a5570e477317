"""The source keeps to the layout in docs/architecture.md, and each rule is shown to catch a planted fault."""
import collections
import os
import pathlib
import re

SOURCE = pathlib.Path(os.environ["top_srcdir"])
MOST_FILES_IN_A_FOLDER = 25
PROGRAMS = ("src/analyze", "src/record")
# The recorder is for small targets, so of the lower layers it may use only those that do without SQLite.
RECORDER_USES = ("src/base", "src/catalog", "src/event", "src/symbols", "formats", "src/output", "src/cli",
                 "src/record")
MAY_PRINT = (*PROGRAMS, "src/cli")
PRINTS_OR_EXITS = re.compile(r"\b((v?printf|puts|putchar|perror|_?exit)\(|(stdout|stderr|STD(OUT|ERR)_FILENO)\b)")
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)


def read_ranks():
    """Each layer's row in the manual's table. Layers of one row may not use each other."""
    table = (SOURCE / "docs/architecture.md").read_text().split("| Folder |")[1].split("\n\n")[0]
    rows = [re.findall(r"`((?:src/|formats)\w*)`", line.split("|")[1]) for line in table.splitlines()[2:]]
    return {folder: rank for rank, folders in enumerate(rows) for folder in folders}


RANKS = read_ranks()


def layer_of(path):
    return next((layer for layer in RANKS if path.startswith(layer + "/")), None)


def included_files(path, files):
    """What the compiler would find, however the include is spelt."""
    for name in re.findall(r'(?m)^\s*#\s*include\s*["<]([^">]+)', files[path]):
        places = (os.path.normpath(os.path.join(folder, name)) for folder in (os.path.dirname(path), ".", "src"))
        yield next((place for place in places if place in files), name)


def faults_of_file(path, files):
    layer = layer_of(path)
    if not layer:
        yield f"{path} is in no layer"
        return
    for included in included_files(path, files):
        other = layer_of(included) if included in files else None
        if other and other != layer and RANKS[other] >= RANKS[layer]:
            yield f"{path} includes {included}, against the order of the layers"
        elif layer in RECORDER_USES and (included == "sqlite3.h" or other and other not in RECORDER_USES):
            yield f"{path} includes {included}, which the recorder must do without"
    if layer not in MAY_PRINT and PRINTS_OR_EXITS.search(COMMENT_OR_STRING.sub("", files[path])):
        yield f"{path} prints or exits"
    if not re.fullmatch(r"[a-z0-9_]+(\.bpf)?\.[ch]", os.path.basename(path)):
        yield f"{path} is not named in lower case with underscores"


def faults(files):
    found = [fault for path in files for fault in faults_of_file(path, files)]
    folders = collections.Counter(os.path.dirname(path) for path in files)
    found += [f"{folder} has {count} files" for folder, count in folders.items() if count > MOST_FILES_IN_A_FOLDER]
    tags = collections.Counter(re.findall(r"(?m)^(?:struct|enum) (\w+) \{", "\n".join(files.values())))
    return found + [f"the tag {tag} has {count} meanings" for tag, count in tags.items() if count > 1]


# A build in the source tree adds object.c.
tree = {str(path.relative_to(SOURCE)): path.read_text() for top in ("src", "formats")
        for path in SOURCE.glob(f"{top}/**/*.[ch]") if path.name != "object.c"}
assert set(map(layer_of, tree)) >= set(RANKS) and len(RANKS) > 10, RANKS
assert not faults(tree), "\n" + "\n".join(faults(tree))

for planted, words in [
    ({"src/base/x.c": '#include "model/model.h"'}, "against the order"),
    ({"src/model/x.c": '#include "../store/sql.h"'}, "against the order"),
    ({"formats/x.c": "#include <src/model/model.h>"}, "against the order"),
    ({"src/html/x.c": '#include "convert/convert.h"'}, "against the order"),
    ({"src/record/x.c": '#include "store/sql.h"'}, "the recorder must do without"),
    ({"src/cli/x.c": "#include <sqlite3.h>"}, "the recorder must do without"),
    ({"src/store/x.c": 'fputs("oops", stderr);'}, "prints or exits"),
    ({"src/other/x.c": ""}, "in no layer"),
    ({"src/base/two-words.c": ""}, "with underscores"),
    ({"src/base/x.c": "struct model {"}, "2 meanings"),
    ({f"src/base/more/x{number}.c": "" for number in range(MOST_FILES_IN_A_FOLDER + 1)}, "files"),
]:
    caught = faults(tree | planted)
    assert len(caught) == 1 and words in caught[0], (planted, caught)
