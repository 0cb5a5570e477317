#include "store/read/rename.h"

#include <stdlib.h>

#include "formats/input.h"
#include "store/read/events/event_table.h"
#include "symbols/user_symbols.h"

static int load_symbols(sqlite3 *db, struct symtab *symbols, const struct symbol_options *options,
			struct error *warning, struct error *err)
{
	SCOPED_STATEMENT *addresses =
		sql_prepare(db, err, "SELECT address FROM sources WHERE address IS NOT NULL");
	SCOPED(scoped_free) ARRAY(uint64_t) functions = { 0 };
	SCOPED(arena_free) struct arena arena = { 0 };
	struct trace_info info = { 0 };
	int status;

	while ((status = sql_step(addresses, err)) > 0)
		*array_push(&functions) = (uint64_t)sql_integer(addresses, 0);
	if (status < 0 || stored_info_read(db, &arena, &info, err) < 0 ||
	    (options->kallsyms && input_read_whole(options->kallsyms, &symbols->text, err) < 0))
		return -1;

	struct traced_kernel kernel = { info.kernel,	    info.kernel_build_id,
					info.kernel_anchor, info.kernel_anchor_address,
					functions.items,    functions.count };

	return kernel_symbols_load(symbols, &kernel, options, warning, err);
}

/* Fills @found, by id. What the import found for a binary stays, unless @symfs has the file. */
static int seek_binaries(sqlite3 *db, const char *symfs, struct map *found, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(
		db, err, "SELECT id, path, build_id FROM main.binaries WHERE path NOT NULL");
	int status = schema_copy_to_temporary(db, "binaries", err);

	while (status == 0 && (status = sql_step(rows, err)) > 0) {
		struct user_symbols *symbols = allocate(1, sizeof(*symbols));
		struct build_id id = stored_build_id(sql_text(rows, 2));

		map_put(found, (uint64_t)sql_integer(rows, 0), symbols);
		user_symbols_load(symbols, sql_text(rows, 1), &id, symfs);
		status = sql_run(db, err,
				 "UPDATE temp.binaries SET symbols_from = %Q, problem = %Q "
				 "WHERE id = %lld AND (symbols_from IS NULL OR %d)",
				 symbols->file, symbols->problem, (long long)sql_integer(rows, 0),
				 symbols->file != NULL);
	}
	return status;
}

static void free_binaries(struct map *found)
{
	FOR_EACH_ENTRY(entry, found) {
		user_symbols_free(entry->value);
		free(entry->value);
	}
	map_free(found);
}

/* New kernel symbols replace all the old ones. A frame in user space only ever gains a name. */
static int rename_frames(sqlite3 *db, const struct symtab *kernel, const char *symfs,
			 struct error *err)
{
	SCOPED(free_binaries) struct map binaries = { 0 };

	if (schema_copy_to_temporary(db, "stacks", err) < 0 ||
	    (symfs && seek_binaries(db, symfs, &binaries, err) < 0))
		return -1;

	SCOPED_STATEMENT *frames = sql_prepare(db, err,
					       "SELECT id, NOT in_user AND address <> 0, address, "
					       "binary, file_offset FROM main.stacks");
	SCOPED_STATEMENT *update = sql_prepare(db, err,
					       "UPDATE temp.stacks SET symbol = ?2, offset = ?3, "
					       "module = iif(in_user, module, ?4) "
					       "WHERE id = ?1");
	int status = update ? 0 : -1;

	while (status == 0 && (status = sql_step(frames, err)) > 0) {
		const struct user_symbols *binary =
			map_get(&binaries, (uint64_t)sql_integer(frames, 3));
		bool in_kernel = kernel->symbols.count && sqlite3_column_int(frames, 1);
		uint64_t address = (uint64_t)sql_integer(frames, 2), offset = 0;
		const struct symbol *symbol = NULL;

		if (in_kernel && (symbol = symtab_find(kernel, address)))
			offset = address - symbol->address;
		else if (!in_kernel && binary)
			symbol = user_symbols_find(binary, (uint64_t)sql_integer(frames, 4),
						   &offset);
		sql_bind_integer(update, 1, sql_integer(frames, 0));
		sqlite3_bind_text(update, 2, symbol ? symbol->name : NULL, -1, SQLITE_STATIC);
		sql_bind_integer(update, 3, symbol ? (int64_t)offset : NO_VALUE);
		sqlite3_bind_text(update, 4, symbol ? symbol->module : NULL, -1, SQLITE_STATIC);
		status = in_kernel || symbol ? sql_step_once(update, err) : 0;
	}
	return status;
}

int rename_addresses(sqlite3 *db, struct symtab *symbols, const struct symbol_options *options,
		     const struct needs *needs, struct error *warning, struct error *err)
{
	if (load_symbols(db, symbols, options, warning, err) < 0)
		return -1;
	if ((needs_table(needs, "stacks") || needs_table(needs, "binaries")) &&
	    rename_frames(db, symbols, options->symfs, err) < 0)
		return -1;
	if (!symbols->symbols.count)
		return 0;
	if (schema_copy_to_temporary(db, "sources", err) < 0)
		return -1;
	return sql_run(
		db, err,
		"UPDATE temp.sources SET name = ksym(address), label = prefix || ksym(address) "
		"WHERE address IS NOT NULL");
}
