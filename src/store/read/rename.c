#include "store/read/rename.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/input.h"
#include "symbols/user_symbols.h"

static struct build_id build_id_from_hex(const char *hex)
{
	struct build_id id = { 0 };

	for (; hex && hex[0] && hex[1] && id.size < BUILD_ID_MAX; hex += 2)
		id.bytes[id.size++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return id;
}

static int load_symbols(sqlite3 *db, struct symtab *symbols, const struct symbol_options *options,
			struct error *warning, struct error *err)
{
	sqlite3_stmt *addresses =
		sql_prepare(db, err, "SELECT address FROM sources WHERE address IS NOT NULL");
	sqlite3_stmt *meta = sql_prepare(db, err, "SELECT %s, %s, %s, %s", SQL_META("kernel"),
					 SQL_META("kernel_build_id"), SQL_META("kernel_anchor"),
					 SQL_META("kernel_anchor_address"));
	ARRAY(uint64_t) functions = { 0 };
	int status = addresses && meta ? 1 : -1;

	while (status > 0 && (status = sql_step(addresses, err)) > 0) {
		if (array_extend_to(&functions, functions.count + 1))
			functions.items[functions.count - 1] = (uint64_t)sql_integer(addresses, 0);
		else
			status = error_no_memory(err);
	}
	if (status == 0 && options->kallsyms)
		status = input_read_whole(options->kallsyms, &symbols->text, err);
	if (status == 0 && (status = sql_step(meta, err)) > 0) {
		struct traced_kernel kernel = {
			sql_text(meta, 0), build_id_from_hex(sql_text(meta, 1)),
			sql_text(meta, 2), (uint64_t)sql_integer(meta, 3),
			functions.items,   functions.count,
		};

		status = kernel_symbols_load(symbols, &kernel, options, warning, err);
	}
	sqlite3_finalize(addresses);
	sqlite3_finalize(meta);
	free(functions.items);
	return status;
}

/* symbol_part(address, n) gives the name, the offset or the module of the symbol there. */
static void symbol_part(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	uint64_t address = (uint64_t)sqlite3_value_int64(arguments[0]);
	const struct symbol *symbol = symtab_find(sqlite3_user_data(context), address);
	int part = sqlite3_value_int(arguments[1]);

	(void)count;
	if (symbol && part == 1)
		sqlite3_result_int64(context, (int64_t)(address - symbol->address));
	else if (symbol)
		sqlite3_result_text(context, part ? symbol->module : symbol->name, -1,
				    SQLITE_STATIC);
}

/* user_symbol_part(binary, file_offset, n) gives the name or the offset of the symbol there. */
static void user_symbol_part(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	uint64_t offset;
	const struct user_symbols *binary =
		map_get(sqlite3_user_data(context), (uint64_t)sqlite3_value_int64(arguments[0]));
	const struct symbol *symbol =
		binary ? user_symbols_find(binary, (uint64_t)sqlite3_value_int64(arguments[1]),
					   &offset)
		       : NULL;

	(void)count;
	if (symbol && sqlite3_value_int(arguments[2]))
		sqlite3_result_int64(context, (int64_t)offset);
	else if (symbol)
		sqlite3_result_text(context, symbol->name, -1, SQLITE_TRANSIENT);
}

/* Adds the binary in @row to @found. What the import found stays, unless @symfs has the file. */
static int seek_binary(sqlite3 *db, sqlite3_stmt *row, const char *symfs, struct map *found,
		       struct error *err)
{
	struct user_symbols *symbols = calloc(1, sizeof(*symbols));
	struct build_id id = build_id_from_hex(sql_text(row, 2));

	if (!symbols || !map_put(found, (uint64_t)sql_integer(row, 0), symbols)) {
		free(symbols);
		return error_no_memory(err);
	}
	user_symbols_load(symbols, sql_text(row, 1), &id, symfs);
	return sql_run(db, err,
		       "UPDATE temp.binaries SET symbols_from = %Q, problem = %Q "
		       "WHERE id = %lld AND (symbols_from IS NULL OR %d)",
		       symbols->file, symbols->problem, (long long)sql_integer(row, 0),
		       symbols->file != NULL);
}

static int rename_user_frames(sqlite3 *db, const char *symfs, struct error *err)
{
	if (schema_copy_to_temporary(db, "binaries", err) < 0)
		return -1;

	struct map found = { 0 };
	sqlite3_stmt *rows = sql_prepare(
		db, err, "SELECT id, path, build_id FROM main.binaries WHERE path NOT NULL");
	int status = rows ? 0 : -1;

	while (status == 0 && (status = sql_step(rows, err)) > 0)
		status = seek_binary(db, rows, symfs, &found, err);
	sqlite3_finalize(rows);
	if (status == 0 && sqlite3_create_function(db, "user_symbol_part", 3, SQLITE_UTF8, &found,
						   user_symbol_part, NULL, NULL) != SQLITE_OK)
		status = sql_error(db, err);
	if (status == 0)
		status = sql_run(
			db, err,
			"UPDATE temp.stacks SET symbol = user_symbol_part(binary, file_offset, 0), "
			"offset = user_symbol_part(binary, file_offset, 1) "
			"WHERE user_symbol_part(binary, file_offset, 1) NOT NULL");
	sqlite3_create_function(db, "user_symbol_part", 3, SQLITE_UTF8, NULL, NULL, NULL, NULL);
	for (size_t i = 0; i < found.capacity; i++) {
		if (found.slots[i].value)
			user_symbols_free(found.slots[i].value);
		free(found.slots[i].value);
	}
	map_free(&found);
	return status;
}

static int rename_frames(sqlite3 *db, struct symtab *symbols, const char *symfs, struct error *err)
{
	if (schema_copy_to_temporary(db, "stacks", err) < 0 ||
	    (symfs && rename_user_frames(db, symfs, err) < 0))
		return -1;
	if (!symbols->symbols.count)
		return 0;
	if (sqlite3_create_function(db, "symbol_part", 2, SQLITE_UTF8, symbols, symbol_part, NULL,
				    NULL) != SQLITE_OK)
		return sql_error(db, err);
	return sql_run(db, err,
		       "UPDATE temp.stacks SET symbol = symbol_part(address, 0), offset = "
		       "symbol_part(address, 1), module = symbol_part(address, 2) "
		       "WHERE NOT in_user AND address <> 0");
}

int rename_addresses(sqlite3 *db, struct symtab *symbols, const struct symbol_options *options,
		     const struct needs *needs, struct error *err)
{
	struct error warning = { 0 };

	if (load_symbols(db, symbols, options, &warning, err) < 0)
		return -1;
	if (warning.message[0] && sql_run(db, err,
					  "CREATE TEMP TABLE warnings AS SELECT text FROM "
					  "main.warnings UNION ALL SELECT %Q",
					  warning.message) < 0)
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
