"""Loads a file into Perfetto's own engine, whose engine_bundle.js $PERFETTO_ENGINE names, and asks it SQL."""
import base64
import os
import struct
import subprocess

from convert.protobuf import decode, field, varints

APPEND, FINISH, QUERY = 1, 2, 3
PIECE = 4 << 20


class Engine:
    def __init__(self, path):
        self._calls = 0
        self._relay = subprocess.Popen(["node", f"{os.path.dirname(__file__)}/relay.js", os.environ["PERFETTO_ENGINE"]],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with open(path, "rb") as file:
            while piece := file.read(PIECE):
                error = decode(self._call(APPEND, field(101, piece))[0][201][0])[2]
                assert not error, error
        self._call(FINISH, b"")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._relay.communicate()

    def _call(self, method, arguments):
        request = field(1, field(1, self._calls) + field(2, method) + arguments)
        self._relay.stdin.write(base64.b64encode(request) + b"\n")
        self._relay.stdin.flush()
        self._calls += 1
        return [decode(answer) for answer in decode(base64.b64decode(self._relay.stdout.readline()))[1]]

    def rows(self, sql):
        """Gives tuples of integers, floats, texts and None."""
        cells, width = [], 0
        for answer in self._call(QUERY, field(103, field(1, sql.encode()))):
            result = decode(answer[203][0])
            assert not result[2], result[2]
            width = width or len(result[1])
            for batch in map(decode, result[3]):
                by_type = {2: iter(varints(b"".join(batch[2]))),
                           3: (real for real, in struct.iter_unpack("<d", b"".join(batch[3]))),
                           4: iter(b"".join(batch[5]).decode().split("\0"))}
                cells += [next(by_type[kind]) if kind in by_type else None for kind in b"".join(batch[1])]
        return [tuple(cells[at:at + width]) for at in range(0, len(cells), width or 1)]
