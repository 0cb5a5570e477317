#include "symbols/user_symbols.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct search {
	struct user_symbols *symbols;
	const struct build_id *wanted;
	bool failed;
};

/* Tells whether @path is the wanted build. If so, @found has its symbols. */
static bool read_candidate(struct search *search, const char *path, struct user_symbols *found)
{
	struct error ignored = { 0 };
	struct stat status;

	/* A path from a trace may name a device, which must not be opened. */
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	if (elf_read(path, &found->table, &found->facts, &ignored) < 0) {
		search->failed |= ignored.is_final;
		search->symbols->problem = "the file cannot be read as ELF";
	} else if (search->wanted->size &&
		   !build_id_matches(search->wanted, &found->facts.build_id)) {
		search->symbols->problem = "the file's build ID differs from the recorded one";
	} else if ((found->file = arena_strdup(&found->table.arena, path))) {
		return true;
	} else {
		search->failed = true;
	}
	user_symbols_free(found);
	return false;
}

static bool try_path(struct search *search, struct user_symbols *found, const char *format, ...)
	PRINTF_LIKE(3, 4);

static bool try_path(struct search *search, struct user_symbols *found, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);

	int size = vsnprintf(path, sizeof(path), format, args);

	va_end(args);
	return size > 0 && size < PATH_MAX && read_candidate(search, path, found);
}

/* An entry is a folder with the file under one of @leaves, or in an old cache the file itself. */
static bool try_caches(struct search *search, struct user_symbols *found, const char *root,
		       const char *hex, const char *const *leaves)
{
	const char *chosen = getenv("PERF_BUILDID_DIR");
	const char *const caches[][2] = {
		{ *root ? root : NULL, "/.debug" },
		{ chosen ? chosen : getenv("HOME"), chosen ? "" : "/.debug" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++)
		for (const char *const *leaf = leaves; caches[i][0] && *leaf; leaf++)
			if (try_path(search, found, "%s%s/.build-id/%.2s/%s%s", caches[i][0],
				     caches[i][1], hex, hex + 2, *leaf))
				return true;
	return false;
}

/* A debug file has the full symbol table, but its segments say nothing true of file offsets. */
static void add_debug_file(struct search *search, const char *root, const char *path)
{
	struct user_symbols *symbols = search->symbols, debug = { 0 };
	char text[BUILD_ID_TEXT_SIZE];
	const char *hex = build_id_text(&symbols->facts.build_id, text);

	search->wanted = &symbols->facts.build_id;
	if (!hex || !(try_path(search, &debug, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root,
			       hex, hex + 2) ||
		      try_path(search, &debug, "%s/usr/lib/debug%s.debug", root, path) ||
		      try_path(search, &debug, "%s%s.debug", root, path) ||
		      try_caches(search, &debug, root, hex, (const char *[]){ "/debug", NULL })))
		return;
	for (size_t i = 0; i < debug.table.symbols.count; i++) {
		struct symbol symbol = debug.table.symbols.items[i];

		symbol.name = arena_strdup(&symbols->table.arena, symbol.name);
		search->failed |= !symbol.name || !symtab_add(&symbols->table, &symbol);
	}
	symbols->file = arena_strdup(&symbols->table.arena, debug.file);
	search->failed |= !symbols->file;
	user_symbols_free(&debug);
}

int user_symbols_load(struct user_symbols *symbols, const char *path,
		      const struct build_id *build_id, const char *symfs, struct error *err)
{
	static const char *const leaves[] = { "/elf", "/vdso", "", NULL };
	struct search search = { .symbols = symbols, .wanted = build_id };
	struct user_symbols found = { 0 };
	char text[BUILD_ID_TEXT_SIZE];
	const char *hex = build_id_text(build_id, text), *root = symfs ? symfs : "";
	bool is_file = path[0] == '/' && path[1] != '/'; /* not [heap] or //anon */

	if (is_file)
		symbols->problem = hex || symfs
					   ? "the file was not found"
					   : "the trace has no build ID to check a file against";
	if ((is_file && (hex || symfs) && try_path(&search, &found, "%s%s", root, path)) ||
	    (hex && try_caches(&search, &found, root, hex, leaves))) {
		*symbols = found;
		add_debug_file(&search, root, path);
		symbols->problem = NULL;
		symtab_sort(&symbols->table);
	}
	return search.failed ? error_no_memory(err) : 0;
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
