/* Finds the symbols of a traced program or library, and never settles for another build's. */
#pragma once

#include "symbols/elf_file.h"

/* Zeroed, it has no symbols. */
struct user_symbols {
	struct symtab table;
	struct elf_facts facts;
	const char *file;    /* where they are from, or NULL ... */
	const char *problem; /* ... and then why, unless the mapping is of no file */
};

/*
 * Looks for @path under @symfs, or under / if that is NULL, then in perf's build-id cache, and adds
 * a separate debug file's symbols. With no @build_id to check, only a file under @symfs will do.
 */
void user_symbols_load(struct user_symbols *symbols, const char *path,
		       const struct build_id *build_id, const char *symfs);
/* Gives the symbol at @file_offset, with the distance from its start in @offset; or NULL. */
const struct symbol *user_symbols_find(const struct user_symbols *symbols, uint64_t file_offset,
				       uint64_t *offset);
void user_symbols_free(struct user_symbols *symbols);
