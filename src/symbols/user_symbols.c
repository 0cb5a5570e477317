#include "symbols/user_symbols.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct build_search {
	const char *root; /* of the traced machine's files */
	const struct build_id *wanted;
	struct user_symbols *found; /* its `problem` says why the latest file would not do */
};

/* Tells whether the file at a path is the wanted build. If so, the search has its symbols. */
PRINTF_LIKE(2, 3) static bool try_path(const struct build_search *search, const char *format, ...)
{
	struct user_symbols *found = search->found;
	struct error ignored;
	struct stat status;
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	int size = vsnprintf(path, sizeof(path), format, args);
	va_end(args);

	/* A path from a trace may name a device, which must not be opened. */
	if (size >= PATH_MAX || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;

	bool is_elf = elf_read(path, &found->table, &found->facts, &ignored) == 0;

	if (is_elf &&
	    (!search->wanted->size || build_id_matches(search->wanted, &found->facts.build_id))) {
		found->file = arena_strdup(&found->table.arena, path);
		found->problem = NULL;
		return true;
	}
	user_symbols_free(found);
	found->problem = is_elf ? "the file's build ID differs from the recorded one"
				: "the file cannot be read as ELF";
	return false;
}

/* An entry is a folder with the file under one of @leaves, or in an old cache the file itself. */
static bool try_caches(const struct build_search *search, const char *hex,
		       const char *const *leaves)
{
	const char *chosen = getenv("PERF_BUILDID_DIR");
	const char *const caches[][2] = {
		{ *search->root ? search->root : NULL, "/.debug" },
		{ chosen ? chosen : getenv("HOME"), chosen ? "" : "/.debug" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++)
		for (const char *const *leaf = leaves; caches[i][0] && *leaf; leaf++)
			if (try_path(search, "%s%s/.build-id/%.2s/%s%s", caches[i][0], caches[i][1],
				     hex, hex + 2, *leaf))
				return true;
	return false;
}

/* A debug file has the full symbol table, but its segments say nothing true of file offsets. */
static void add_debug_file(struct user_symbols *symbols, const char *root, const char *path)
{
	SCOPED(user_symbols_free) struct user_symbols debug = { 0 };
	struct build_search search = { root, &symbols->facts.build_id, &debug };
	char text[BUILD_ID_TEXT_SIZE];
	const char *hex = build_id_text(search.wanted, text);

	if (!hex ||
	    !(try_path(&search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, hex, hex + 2) ||
	      try_path(&search, "%s/usr/lib/debug%s.debug", root, path) ||
	      try_path(&search, "%s%s.debug", root, path) ||
	      try_caches(&search, hex, (const char *[]){ "/debug", NULL })))
		return;
	for (size_t i = 0; i < debug.table.symbols.count; i++) {
		struct symbol symbol = debug.table.symbols.items[i];

		symbol.name = arena_strdup(&symbols->table.arena, symbol.name);
		*array_push(&symbols->table.symbols) = symbol;
	}
	symbols->file = arena_strdup(&symbols->table.arena, debug.file);
}

void user_symbols_load(struct user_symbols *symbols, const char *path,
		       const struct build_id *build_id, const char *symfs)
{
	static const char *const leaves[] = { "/elf", "/vdso", "", NULL };
	struct build_search search = { symfs ? symfs : "", build_id, symbols };
	char text[BUILD_ID_TEXT_SIZE];
	const char *hex = build_id_text(build_id, text);
	bool is_file = path[0] == '/' && path[1] != '/'; /* not [heap] or //anon */

	if (is_file)
		symbols->problem = hex || symfs
					   ? "the file was not found"
					   : "the trace has no build ID to check a file against";
	if ((is_file && (hex || symfs) && try_path(&search, "%s%s", search.root, path)) ||
	    (hex && try_caches(&search, hex, leaves))) {
		add_debug_file(symbols, search.root, path);
		symtab_sort(&symbols->table);
	}
}

const struct symbol *user_symbols_find(const struct user_symbols *symbols, uint64_t file_offset,
				       uint64_t *offset)
{
	for (size_t i = 0; i < symbols->facts.segments.count; i++) {
		const struct elf_segment *segment = &symbols->facts.segments.items[i];

		if (file_offset - segment->file_offset >= segment->file_size)
			continue;

		uint64_t address = file_offset - segment->file_offset + segment->address;
		const struct symbol *symbol = symtab_find(&symbols->table, address);

		if (symbol)
			*offset = address - symbol->address;
		return symbol;
	}
	return NULL;
}

void user_symbols_free(struct user_symbols *symbols)
{
	symtab_free(&symbols->table);
	free(symbols->facts.segments.items);
	*symbols = (struct user_symbols){ 0 };
}
