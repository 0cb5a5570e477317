/* Reads symbols and build IDs from ELF files. */
#pragma once

#include "symbols/build_id.h"
#include "symbols/symtab.h"

struct elf_segment {
	uint64_t file_offset, file_size, address;
};

/* Zero it before the call, and free(segments.items) after it. */
struct elf_facts {
	struct build_id build_id;
	ARRAY(struct elf_segment) segments; /* the loaded ones */
};

/* Adds the symbols of the file at @path to @table, unsorted. Errors start with the path. */
int elf_read(const char *path, struct symtab *table, struct elf_facts *facts, struct error *err);
