"""make_elf.py FILE BUILD_ID [NAME=ADDRESS+SIZE]...: write an ELF file that has only symbols.

Its code is at file offset 0x1000 and address 0x401000, and is 0x800 bytes long. Numbers are hexadecimal.
"""
import pathlib
import struct
import sys

HEADER_SIZE, SEGMENT_SIZE, SECTION_SIZE, SYMBOL_SIZE = 64, 56, 64, 24
SYMTAB, STRTAB, NOTE, NOBITS = 2, 3, 7, 8
GLOBAL_FUNCTION = 0x12


def symbol_table(words: list[str]) -> tuple[bytes, bytes]:
    entries, names = bytes(SYMBOL_SIZE), b"\0"
    for word in words:
        name, place = word.split("=")
        address, size = (int(number, 16) for number in place.split("+"))
        entries += struct.pack("<IBBHQQ", len(names), GLOBAL_FUNCTION, 0, 1, address, size)
        names += name.encode() + b"\0"
    return entries, names


def elf(build_id: bytes, words: list[str]) -> bytes:
    entries, names = symbol_table(words)
    note = struct.pack("<III", 4, len(build_id), 3) + b"GNU\0" + build_id
    start = HEADER_SIZE + SEGMENT_SIZE
    body = b""
    sections = bytes(SECTION_SIZE) + struct.pack("<IIQQQQIIQQ", 0, NOBITS, 6, 0x401000, 0x1000, 0x800, 0, 0, 4, 0)
    for kind, data, link, entry_size in (NOTE, note, 0, 0), (SYMTAB, entries, 4, SYMBOL_SIZE), (STRTAB, names, 0, 0):
        sections += struct.pack("<IIQQQQIIQQ", 0, kind, 0, 0, start + len(body), len(data), link, 0, 4, entry_size)
        body += data + bytes(-len(data) % 8)
    header = b"\x7fELF\2\1\1" + bytes(9) + struct.pack(
        "<HHIQQQIHHHHHH", 2, 62, 1, 0, HEADER_SIZE, start + len(body), 0, HEADER_SIZE, SEGMENT_SIZE, 1,
        SECTION_SIZE, 5, 4)
    segment = struct.pack("<IIQQQQQQ", 1, 5, 0x1000, 0x401000, 0x401000, 0x1000, 0x1000, 0x1000)
    return header + segment + body + sections


if __name__ == "__main__":
    path = pathlib.Path(sys.argv[1])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(elf(bytes.fromhex(sys.argv[2]), sys.argv[3:]))
