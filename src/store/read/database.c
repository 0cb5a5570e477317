#include "store/read/database.h"

#include <stdio.h>

#include "base/files/file.h"
#include "formats/summary/summary.h"
#include "store/functions/functions.h"
#include "store/read/derive.h"
#include "store/read/fd_vfs.h"
#include "store/read/narrow.h"
#include "store/read/rename.h"
#include "store/schema_load.h"
#include "store/seek/policy.h"
#include "store/write/btree.h"

bool input_is_database(const struct input *input)
{
	return file_header_read(input->head, input->head_size).is_database;
}

static int check_header(struct file_header header, struct error *err)
{
	if (header.application_id != SCHEMA_APPLICATION_ID || !header.user_version)
		return error_set(err, "an SQLite database, but not one from kwork-analyze import");
	if (header.user_version > schema_version)
		return error_set(
			err,
			"its schema is version %u, from a newer kwork-analyze; this one reads "
			"up to version %u. Upgrade, or import the trace again",
			header.user_version, schema_version);
	return 0;
}

/* The file may be someone else's: nothing in it gets to run, and nothing gets written. */
static void harden(sqlite3 *db)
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
}

/* A view in a table's place could keep a report running for ever. */
static int check_tables(const struct database *database, struct error *err)
{
	for (const struct schema_table *table = schema_tables; table->name; table++) {
		if (table->version > database->version ||
		    sql_has_table(database->db, "main", table->name))
			continue;
		if (sqlite3_extended_errcode(database->db) == SQLITE_READONLY_ROLLBACK)
			return error_set(err,
					 "the -journal file beside it holds an unfinished change, "
					 "which sqlite3 will undo when it next reads the database");
		return error_set(err, "the table %s is missing or damaged (%s)", table->name,
				 sqlite3_errmsg(database->db));
	}
	return 0;
}

/* Other SQL gets the seeking table of that name. */
static bool may_read_stored_events(const struct needs *needs)
{
	return needs->names_main ||
	       (needs->everything && (needs->users_sql.size || needs->seeks_always));
}

/* A failure is left to the next statement, whose caller has better words for it. */
static void load_schema(const struct database *database)
{
	struct error ignored;

	if (!database->skips_stored_events || !schema_load_without_all_events(database->db))
		schema_load(database->db, "main", &ignored);
}

/* Opens @path, or @fd if that is NULL. The connection is left inside a transaction. */
static int connect_to(struct database *database, const char *path, int fd, struct error *err)
{
	/* A plain name could be taken for a URI or for :memory:. */
	char *name =
		path ? allocated(sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path)) : NULL;
	int status = name ? sqlite3_open_v2(name, &database->db, READING_FLAGS, NULL)
			  : fd_vfs_open(fd, &database->db);
	sqlite3 *db = database->db;

	sqlite3_free(name);
	if (status != SQLITE_OK)
		return sql_error(db, err);
	functions_register(db, &database->symbols);
	harden(db);
	load_schema(database);
	/* A file that we have just loaded needs no checking. */
	return sql_run(db, err, "PRAGMA cell_size_check = %d; PRAGMA mmap_size = 0; BEGIN",
		       database->loaded.fd < 0);
}

static int add_warning(sqlite3 *db, const char *text, struct error *err)
{
	if (schema_copy_to_temporary(db, "warnings", err) < 0)
		return -1;
	return sql_run(db, err, "INSERT INTO temp.warnings VALUES (%Q)", text);
}

/* Stored figures stay as they were computed, and schema 1 is known to be off in these cases. */
static int warn_of_old_figures(sqlite3 *db, struct error *err)
{
	int is_doubtful = sql_exists(
		db, err, "SELECT 1 WHERE %s > (SELECT count(*) FROM cpus) OR %s = 'switch records'",
		SQL_META("cpu_count"), SQL_META("switch_source"));

	if (is_doubtful <= 0)
		return is_doubtful;
	return add_warning(
		db,
		"version 0.1 imported this trace, which has CPUs with no events or "
		"only perf's switch records, so waits and CPU times may be wrong; import it again",
		err);
}

/* Before schema 3, the import of a text kept these events whole, and did not find their fields. */
#define CLASSES_WITHOUT_FIELDS                                                                     \
	"SELECT DISTINCT column1 AS class FROM main.event_types AS e JOIN (VALUES "                \
	"('block', 'block_rq_issue', 'dev'), ('block', 'block_bio_queue', 'dev'), "                \
	"('lock', 'contention_begin', 'lock_addr'), ('osnoise', '*_noise', 'duration'), "          \
	"('syscall', 'sys_exit_*', 'ret')) ON e.name GLOB column2 WHERE count AND NOT EXISTS "     \
	"(SELECT 1 FROM main.event_fields AS f WHERE f.event = e.id AND f.name = column3) "        \
	"AND NOT (class = 'syscall' AND 'sys_exit' IN (SELECT name FROM main.event_types))"

/* Such a class counts as not recorded, so that no report is empty and no limit holds for that. */
static int disown_classes_without_fields(sqlite3 *db, struct error *err)
{
	SCOPED_STATEMENT *row = sql_prepare(
		db, err,
		"SELECT 'an older version imported this text without the fields for -k ' || "
		"group_concat(class) || '; import the text again' FROM (" CLASSES_WITHOUT_FIELDS
		")");
	SCOPED(arena_free) struct arena arena = { 0 };

	if (sql_step(row, err) < 0)
		return -1;
	if (!sql_text(row, 0))
		return 0;

	const char *warning = arena_strdup(&arena, sql_text(row, 0));

	sqlite3_reset(row);
	if (add_warning(db, warning, err) < 0)
		return -1;
	return sql_run(db, err,
		       "UPDATE temp.classes SET has_runs = 0, has_delays = 0 WHERE name IN (%s)",
		       CLASSES_WITHOUT_FIELDS);
}

static int open_stored(struct database *database, const struct input *input,
		       const struct load_options *options, struct needs *needs, struct error *err)
{
	struct file_header header = file_header_read(input->head, input->head_size);
	struct error warning = { 0 };

	database->version = header.user_version;
	database->skips_stored_events &= !header.was_changed;
	if (input->warning.message[0])
		return error_set(err, "%s", input->warning.message);
	if (check_header(header, err) < 0 ||
	    connect_to(database, input->is_temporary || input->folder ? NULL : input->name,
		       input->file.fd, err) < 0 ||
	    check_tables(database, err) < 0 ||
	    narrow_views(database, &options->selection, needs, err) < 0)
		return -1;
	if (symbol_options_given(&options->symbols) &&
	    rename_addresses(database->db, &database->symbols, &options->symbols, needs, &warning,
			     err) < 0)
		return -1;
	if ((warning.message[0] && add_warning(database->db, warning.message, err) < 0) ||
	    (database->version == 1 && warn_of_old_figures(database->db, err) < 0) ||
	    derive_tables(database, input, options, needs, derive_is_missing, err) < 0)
		return -1;
	if (database->version < 3 &&
	    (needs_table(needs, "_span_facts") || needs_table(needs, "_span_totals")) &&
	    disown_classes_without_fields(database->db, err) < 0)
		return -1;
	return narrow_totals(database, &options->selection, needs, err);
}

/*
 * The loader sums the selection as it reads, so a summary report stores no single fact. SQL that
 * may also ask for the sums of the whole trace gets a full import, narrowed like a stored one.
 */
static int open_raw(struct database *database, const struct input *input,
		    const struct load_options *options, struct needs *needs, struct error *err)
{
	struct load_options loading = *options;
	bool imports = (needs->everything || needs->names_main) &&
		       !selection_is_everything(&options->selection) &&
		       !summary_probe(input->head, input->head_size);
	char place[512];

	if (imports) {
		needs->everything = true;
		loading.selection = SELECT_EVERYTHING;
	}
	seek_policy_need(needs);
	database->version = schema_version;
	snprintf(place, sizeof(place), "temporary file in %s (set TMPDIR to move it)",
		 temporary_folder());
	if (file_open_temporary(&database->loaded, err) < 0 ||
	    load_trace(input, &loading, needs, database->loaded.fd, place, err) < 0 ||
	    connect_to(database, NULL, database->loaded.fd, err) < 0 ||
	    narrow_views(database, &options->selection, needs, err) < 0)
		return -1;
	return imports ? narrow_totals(database, &options->selection, needs, err) : 0;
}

int database_open(struct database *database, const struct input *input,
		  const struct load_options *options, struct needs *needs, struct error *err)
{
	*database = (struct database){ .loaded.fd = -1,
				       .skips_stored_events = !may_read_stored_events(needs) };
	if (!input_is_database(input)) {
		if (open_raw(database, input, options, needs, err) < 0)
			return -1;
	} else if (open_stored(database, input, options, needs, err) < 0) {
		return error_prefix(err, "%s", input->name);
	}
	if (seek_policy_apply(database, needs, err) < 0)
		return error_prefix(err, "%s", input->name);
	return sql_run(database->db, err, "COMMIT");
}

int database_roll_back(const struct database *database, const char *savepoint, struct error *err)
{
	if (sql_run(database->db, err, "ROLLBACK TO %s", savepoint) < 0)
		return -1;
	/* SQLite forgets every schema if one had changed. */
	load_schema(database);
	return 0;
}

void database_close(struct database *database)
{
	functions_close(database->db);
	database->db = NULL;
	file_close(&database->loaded);
	symtab_free(&database->symbols);
}
