/* Symbols and build IDs from ELF files. */
#pragma once

#include "formats/trace.h"
#include "symbols/symtab.h"

struct elf_segment {
	uint64_t file_offset, file_size, address;
};

/* Zeroed before the call; free(segments.items) after it. */
struct elf_facts {
	struct build_id build_id;
	ARRAY(struct elf_segment) segments; /* the loaded ones */
};

/* Adds the symbols of the file at @path to @table, unsorted. Errors start with the path. */
int elf_read(const char *path, struct symtab *table, struct elf_facts *facts, struct error *err);
/* Finds the build ID among ELF notes in this machine's byte order. Its size is 0 if none is there.
 */
struct build_id build_id_from_notes(const uint8_t *notes, size_t size);
/* Whether both are known and the same. Old perf pads a short one with zeros. */
bool build_id_matches(const struct build_id *a, const struct build_id *b);
