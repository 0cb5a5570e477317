#include "store/read/database.h"

#include <stdio.h>

#include "base/file.h"
#include "store/functions/functions.h"
#include "store/read/fd_vfs.h"
#include "store/read/narrow.h"
#include "store/read/rename.h"

#define USER_VERSION_OFFSET 60
#define APPLICATION_ID_OFFSET 68

bool input_is_database(const struct input *input)
{
	return input->head_size >= 100 && !memcmp(input->head, "SQLite format 3", 16);
}

static int check_header(const struct input *input, struct error *err)
{
	uint32_t version = load_u32(input->head + USER_VERSION_OFFSET, !HOST_BIG_ENDIAN);

	if (load_u32(input->head + APPLICATION_ID_OFFSET, !HOST_BIG_ENDIAN) !=
		    SCHEMA_APPLICATION_ID ||
	    !version)
		return error_set(err, "an SQLite database, but not one from kwork-analyze import");
	if (version > SCHEMA_VERSION)
		return error_set(
			err,
			"its schema is version %u, from a newer kwork-analyze; this one reads "
			"up to version %d. Upgrade, or import the trace again",
			version, SCHEMA_VERSION);
	return 0;
}

/* The file may be someone else's: nothing in it gets to run, and nothing gets written. */
static int harden(sqlite3 *db, struct error *err)
{
	static const int off[] = {
		SQLITE_DBCONFIG_TRUSTED_SCHEMA,
		SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER,
		SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
		SQLITE_DBCONFIG_ENABLE_TRIGGER,
		SQLITE_DBCONFIG_DQS_DML,
		SQLITE_DBCONFIG_DQS_DDL,
	};

	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(off); i++)
		sqlite3_db_config(db, off[i], 0, NULL);
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
	return sql_run(db, err, "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0");
}

/* A view in a table's place could keep a report running for ever. */
static int check_tables(sqlite3 *db, sqlite3 *empty, struct error *err)
{
	sqlite3_stmt *tables =
		sql_prepare(empty, err, "SELECT name FROM sqlite_schema WHERE type = 'table'");
	int status = tables ? 1 : -1;

	while (status > 0 && (status = sql_step(tables, err)) > 0)
		if (sqlite3_table_column_metadata(db, "main", sql_text(tables, 0), NULL, NULL, NULL,
						  NULL, NULL, NULL) != SQLITE_OK)
			status = error_set(err, "the table %s is missing or damaged (%s)",
					   sql_text(tables, 0), sqlite3_errmsg(db));
	sqlite3_finalize(tables);
	return status;
}

/* @fd is used unless there is a @path. */
static int connect_to(struct database *database, const char *path, int fd,
		      const struct load_options *options, const struct needs *needs,
		      struct error *err)
{
	/* A plain name could be taken for a URI or for :memory:. */
	char *name = path ? sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path) : NULL;
	int status = name ? sqlite3_open_v2(name, &database->db,
					    SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL)
			  : fd_vfs_open(fd, &database->db, SQLITE_OPEN_NOMUTEX);
	sqlite3 *db = database->db;

	sqlite3_free(name);
	if (status != SQLITE_OK)
		return sql_error(db, err);
	if (harden(db, err) < 0 || functions_register(db, &database->symbols, err) < 0 ||
	    sql_run(db, err, "BEGIN") < 0 ||
	    schema_create_temporary_views(db, &options->selection, err) < 0)
		return -1;
	return selection_is_everything(&options->selection) ? 0
							    : narrow_event_tables(db, needs, err);
}

static int open_stored(struct database *database, const struct input *input,
		       const struct load_options *options, struct needs *needs, struct error *err)
{
	if (input->warning.message[0])
		return error_set(err, "%s", input->warning.message);
	if (check_header(input, err) < 0 ||
	    connect_to(database, input->is_temporary || input->folder ? NULL : input->name,
		       input->file.fd, options, needs, err) < 0 ||
	    check_tables(database->db, needs_probe(needs, err), err) < 0)
		return -1;
	if (!selection_is_everything(&options->selection) &&
	    narrow_totals(database->db, &options->selection, needs, err) < 0)
		return -1;
	if (!symbol_options_given(&options->symbols))
		return 0;
	return rename_addresses(database->db, &database->symbols, &options->symbols, needs, err);
}

int database_open(struct database *database, const struct input *input,
		  const struct load_options *options, struct needs *needs, struct error *err)
{
	char place[512];

	*database = (struct database){ .loaded.fd = -1 };
	if (input_is_database(input)) {
		if (open_stored(database, input, options, needs, err) < 0)
			return error_prefix(err, "%s", input->name);
	} else {
		snprintf(place, sizeof(place), "temporary file in %s (set TMPDIR to move it)",
			 temporary_folder());
		if (file_open_temporary(&database->loaded, err) < 0 ||
		    load_trace(input, options, needs, database->loaded.fd, place, err) < 0 ||
		    connect_to(database, NULL, database->loaded.fd, options, needs, err) < 0)
			return -1;
	}
	return sql_run(database->db, err, "COMMIT");
}

void database_close(struct database *database)
{
	if (database->db)
		functions_release(database->db);
	sqlite3_close(database->db);
	database->db = NULL;
	file_close(&database->loaded);
	symtab_free(&database->symbols);
}
