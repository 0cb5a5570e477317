/* The export command writes tables as CSV files, of one trace or of a whole fleet. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/commands/partitions.h"
#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/compression.h"
#include "analyze/options/options.h"
#include "analyze/options/pair_option.h"
#include "base/files/file.h"
#include "base/files/inputs.h"
#include "base/limits.h"
#include "base/suggest.h"
#include "cli/messages.h"
#include "report/statement.h"
#include "store/export_schema.h"

struct exporter {
	struct invocation *call;
	const char *folder;
	struct compression_choice compression;
	struct word_list chosen;     /* the tables of --table */
	struct word_list partitions; /* none for a plain folder */
	sqlite3 *columns;
	size_t file_count;
	const char *partition; /* that of the trace being written, or NULL */
};

static void exporter_free(struct exporter *exporter)
{
	free(exporter->chosen.items);
	free(exporter->partitions.items);
	sqlite3_close(exporter->columns);
}

static int make_folder(const char *path, struct error *err)
{
	return mkdir(path, 0777) < 0 && errno != EEXIST ? error_errno(err, "cannot create %s", path)
							: 0;
}

/* Runs @rows from the row that it stands on, if @status says that there is one. */
static int put_csv(sqlite3_stmt *rows, int status, struct sink *sink, struct error *err)
{
	int count = sqlite3_column_count(rows);

	for (int i = 0; i < count; i++) {
		struct cell name = text_cell(sqlite3_column_name(rows, i));

		cell_put_csv(sink, &name, false);
		sink_put_char(sink, i + 1 < count ? ',' : '\n');
	}
	for (; status > 0 && !sink->failed; status = sql_step(rows, err)) {
		for (int i = 0; i < count; i++) {
			struct cell cell = statement_cell(rows, i);

			if (cell.type == CELL_TEXT && !cell.size)
				sink_put_text(sink, "\"\"");
			cell_put_csv(sink, &cell, false);
			sink_put_char(sink, i + 1 < count ? ',' : '\n');
		}
	}
	return MIN(status, 0);
}

/* Files of an earlier export would be counted along with the new. -1 for @kept removes all. */
static int remove_others(struct exporter *exporter, const char *stem, int kept, struct error *err)
{
	for (int i = 0; i < (int)ARRAY_SIZE(export_suffixes); i++) {
		const char *path =
			arena_printf(&exporter->call->arena, "%s%s", stem, export_suffixes[i]);

		if (inputs_check_output(path, err) < 0)
			return -1;
		if (i != kept && unlink(path) < 0 && errno != ENOENT && errno != ENOTDIR)
			return error_errno(err, "cannot remove %s", path);
	}
	return 0;
}

static int clear_partition(struct exporter *exporter, struct error *err)
{
	DIR *folder = opendir(exporter->folder);
	int status = folder ? 0 : error_errno(err, "%s", exporter->folder);

	for (struct dirent *entry; status == 0 && (entry = readdir(folder));) {
		const char *stem =
			arena_printf(&exporter->call->arena, "%s/%s/trace=%s/data",
				     exporter->folder, entry->d_name, exporter->partition);

		if (entry->d_name[0] != '.')
			status = remove_others(exporter, stem, -1, err);
	}
	if (folder)
		closedir(folder);
	return status;
}

static int write_file(struct exporter *exporter, const char *table, sqlite3_stmt *rows, int status,
		      struct error *err)
{
	struct compression_choice choice = exporter->compression;
	struct arena *arena = &exporter->call->arena;
	const char *stem = arena_printf(arena, "%s/%s", exporter->folder, table);

	if (exporter->partition) {
		const char *folder = arena_printf(arena, "%s/trace=%s", stem, exporter->partition);

		if (make_folder(stem, err) < 0 || make_folder(folder, err) < 0)
			return -1;
		stem = arena_printf(arena, "%s/data", folder);
	}
	if (remove_others(exporter, stem, (int)choice.kind, err) < 0)
		return -1;

	struct destination *out = destination_open(
		arena_printf(arena, "%s%s", stem, export_suffixes[choice.kind]), err);

	if (!out)
		return -1;
	exporter->file_count++;
	destination_compress(out, choice);
	return destination_close(out, put_csv(rows, status, &out->sink, err), err);
}

static int export_table(struct exporter *exporter, sqlite3 *db, const char *table,
			struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(db, err, "SELECT * FROM \"%w\"", table);
	int status = sql_step(rows, err);

	/* Among other traces' files, an empty one would only mislead the guessing of types. */
	if (status > 0 || (status == 0 && !exporter->partition))
		status = write_file(exporter, table, rows, status, err);
	return status < 0 ? -1 : export_schema_add(exporter->columns, table, rows, err);
}

static bool is_plain_name(const char *name)
{
	return *name && !name[strspn(name, NAME_CHARACTERS)];
}

/* A user's own table or view is exported whatever its name. */
static bool is_private(const char *name)
{
	return name[0] == '_' && (schema_find_view(name) || schema_find_table(name));
}

/* An older database lacks some objects, but can answer them. A short ev_ name is only a view. */
static int export_everything(struct exporter *exporter, const struct database *database,
			     struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(
		database->db, err,
		"SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view') "
		"AND name NOT LIKE 'sqlite%%' AND name <> 'meta' AND NOT (type = 'view' AND "
		"name IN (SELECT short_name FROM event_types WHERE short_name NOT NULL))");
	int status;

	while ((status = sql_step(names, err)) > 0) {
		const char *name = sql_text(names, 0);
		bool repeats_events =
			!strcmp(name, ALL_EVENTS) && database->version >= all_events_view.version;

		if (is_plain_name(name) && !is_private(name) && !repeats_events &&
		    export_table(exporter, database->db, name, err) < 0)
			return -1;
	}
	for (const struct schema_table *table = schema_tables; status == 0 && table->name; table++)
		if (table->version > database->version && table->name[0] != '_')
			status = export_table(exporter, database->db, table->name, err);
	for (const struct schema_view *view = schema_views; status == 0 && view->name; view++)
		if (view->version > database->version && view->name[0] != '_')
			status = export_table(exporter, database->db, view->name, err);
	return status;
}

/* `meta` goes last, as the sign of a whole trace. */
static int export_tables(struct exporter *exporter, const struct session *session,
			 struct error *err)
{

	if (!exporter->chosen.count && export_everything(exporter, &session->database, err) < 0)
		return -1;
	for (size_t i = 0; i < exporter->chosen.count; i++) {
		const char *name = exporter->chosen.items[i];

		if (!sql_can_read(session->db, name))
			message(MESSAGE_WARNING, "%s has no table %s", session->input.name, name);
		else if (strcmp(name, "meta") != 0 &&
			 export_table(exporter, session->db, name, err) < 0)
			return -1;
	}
	return export_table(exporter, session->db, "meta", err);
}

static int unknown_table(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (const struct schema_view *view = schema_views; view->name; view++)
		if (view->name[0] != '_')
			suggestion_offer(&suggestion, view->name);
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (table->name[0] != '_')
			suggestion_offer(&suggestion, table->name);
	suggestion_explain(&suggestion, "table", err);
	return error_as_usage(err);
}

static int need_tables(struct exporter *exporter, struct session *session, struct error *err)
{
	struct arena *arena = &exporter->call->arena;

	session->needs.everything = !exporter->chosen.count;
	for (size_t i = 0; i < exporter->chosen.count; i++) {
		const char *name = exporter->chosen.items[i];
		const char *sql = arena_printf(arena, "SELECT * FROM %s", name);

		/* Which ev_ tables there are depends on the trace. */
		if (!is_plain_name(name) ||
		    (strncmp(name, "ev_", 3) != 0 && strcmp(name, ALL_EVENTS) != 0 &&
		     !sql_can_read(session->needs.probe, name)))
			return unknown_table(name, err);
		needs_add_sql(&session->needs, sql);
	}
	return 0;
}

static int export_trace(struct exporter *exporter, const char *path, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(exporter->call);

	session.is_one_of_several = exporter->partitions.count > 1;
	if (report_start(&session, "", err) < 0 || need_tables(exporter, &session, err) < 0 ||
	    session_open(&session, path, err) < 0 || report_write(&session, NULL, err) < 0 ||
	    make_folder(exporter->folder, err) < 0)
		return -1;
	if (exporter->partition &&
	    (partition_make_way(&session, path, &exporter->partition, err) < 0 ||
	     clear_partition(exporter, err) < 0))
		return -1;
	return export_tables(exporter, &session, err);
}

static bool has_entries(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	while (folder && count < 3 && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count > 2;
}

/* Partitions may be added to a fleet. Anything else would mix two exports. */
static int check_folder(struct exporter *exporter, struct error *err)
{
	const char *meta = arena_printf(&exporter->call->arena, "%s/meta", exporter->folder);

	if (!has_entries(exporter->folder) || parameter_is_on(exporter->call, "force") ||
	    (exporter->partitions.count && has_entries(meta)))
		return 0;
	return error_set(err, "%s is not empty; %s-f writes into it anyway", exporter->folder,
			 has_entries(meta) ? "--trace-name adds a trace to the others there, and "
					   : "");
}

static void list_chosen(struct exporter *exporter)
{
	const char *list = parameter_text(exporter->call, "table");
	char *rest = list ? arena_strdup(&exporter->call->arena, list) : NULL;

	for (char *at = rest; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	while (rest)
		*array_push(&exporter->chosen) = strsep(&rest, ",");
}

/* A trace that joins a fleet adds its columns to those of the earlier ones. */
static int read_schema(struct exporter *exporter, const char *path, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (exporter->partitions.count && access(path, F_OK) == 0) {
		if (read_path(path, LIMIT_SECTION_SIZE, &text, err) < 0)
			return -1;
		inputs_remove_path(path);
	}
	exporter->columns = export_schema_open(buffer_text(&text), err);
	return exporter->columns ? 0 : error_prefix(err, "%s", path);
}

static int write_schema(const struct exporter *exporter, const char *path, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	struct destination *out = destination_open(path, err);

	if (!out)
		return -1;

	int status = export_schema_put(exporter->columns, exporter->partitions.count, &text, err);

	sink_put_text(&out->sink, buffer_text(&text));
	return destination_close(out, status, err);
}

static int run_export(struct invocation *call, struct error *err)
{
	const char *folder = parameter_text(call, "output");
	SCOPED(exporter_free) struct exporter exporter = { .call = call, .folder = folder };
	const struct word_list *partitions = &exporter.partitions;

	if (!folder || !strcmp(folder, "-"))
		return error_usage(err, "export needs -o and a folder; for one table on standard "
					"output, use sql --csv");

	const char *schema = arena_printf(&call->arena, "%s/schema.sql", folder);

	list_chosen(&exporter);
	if (compression_choose(call, COMPRESSION_NONE, &exporter.compression, err) < 0 ||
	    partitions_name(&exporter.partitions, call, err) < 0 ||
	    check_folder(&exporter, err) < 0 || read_schema(&exporter, schema, err) < 0)
		return -1;
	for (size_t i = 0; i < MAX(partitions->count, 1); i++) {
		const char *path = partitions->count > 1 ? call->operands.items[i] : NULL;

		exporter.partition = partitions->count ? partitions->items[i] : NULL;
		/* The schema follows each trace, so the folder is of use if a later one fails. */
		if (export_trace(&exporter, path, err) < 0 ||
		    write_schema(&exporter, schema, err) < 0)
			return -1;
	}
	message(MESSAGE_NOTE, "wrote %zu CSV files and schema.sql to %s", exporter.file_count,
		folder);
	return 0;
}

const struct command export_command = {
	.name = "export",
	.operands = "[FILE]... -o FOLDER",
	.most_operands = SIZE_MAX,
	.summary = "Write tables and views as CSV files; several traces make one partitioned folder",
	.example = "export host1.dat host2.dat --table kwork,waits --compression zstd -o fleet",
	.run = run_export,
	.traits = READS_TRACE | SELECTS | WARNS_OF_CLOCK,
	.options = {
		OPTION("output", 'o', "FOLDER", NULL, "where the files go"),
		OPTION("table", 0, "NAMES", NULL, "only these tables and views, and meta"),
		OPTION("trace-name", 0, "NAME", NULL,
		       "add one trace to a partitioned folder, as TABLE/trace=NAME/"),
		OPTION("compression", 0, "none|gzip|zstd", parse_choice_option, "of each file"),
		&compression_level_option,
		OPTION("force", 'f', NULL, NULL, "write into a folder that holds other files"),
		&pair_option,
		&pair_by_option,
	},
};
