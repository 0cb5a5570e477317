/* The export command writes tables as CSV files, of one trace or of a whole fleet. */
#include <dirent.h>
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/export/partitions.h"
#include "analyze/export/progress.h"
#include "analyze/export/scripts.h"
#include "analyze/export/tables.h"
#include "analyze/fleet/trace_list.h"
#include "analyze/fleet/workers.h"
#include "analyze/io/report.h"
#include "analyze/options/options.h"
#include "analyze/options/pair_option.h"
#include "cli/messages.h"
#include "store/export_schema.h"

/* While a plain folder is being written, this file in it has the stamp of the export. */
#define UNFINISHED_FILE ".kwork-unfinished"

struct exporter {
	struct export_folder folder;
	struct word_list paths; /* A lone one is NULL for the default input. */
	struct word_list partitions;
	size_t file_count, unchanged, skipped;
};

/* One trace, open and ready to be written. */
struct export_source {
	struct session session;
	struct word_list tables;
	sqlite3 *columns;
};

static void exporter_free(struct exporter *exporter)
{
	scoped_free(&exporter->paths);
	scoped_free(&exporter->partitions);
}

static void close_source(struct export_source *source)
{
	session_close(&source->session);
	scoped_free(&source->tables);
	export_schema_close(&source->columns);
}

static int open_source(struct export_source *source, const char *path, bool is_partitioned,
		       struct error *err)
{
	struct session *session = &source->session;

	if (report_start(session, "", err) < 0 || tables_need(session, err) < 0 ||
	    session_open(session, path, err) < 0 || report_write(session, NULL, err) < 0 ||
	    tables_list(session, &source->tables, err) < 0)
		return -1;
	source->columns = export_schema_open("", err);
	for (size_t i = 0; source->columns && i < source->tables.count; i++) {
		const char *table = source->tables.items[i];
		SCOPED_STATEMENT *rows =
			sql_prepare(session->db, err, "SELECT * FROM \"%w\"", table);

		if (!rows ||
		    export_schema_add(source->columns, table, rows, is_partitioned, err) < 0)
			return -1;
	}
	return source->columns ? 0 : -1;
}

/* This and the next two give the number of files written, or -1. */
static int write_tables(const struct export_folder *folder, const char *partition,
			const struct export_source *source, sqlite3 *columns, struct error *err)
{
	int count = 0;

	for (size_t i = 0; i < source->tables.count; i++) {
		int written = table_write(folder, partition, source->session.db,
					  source->tables.items[i], columns, err);

		if (written < 0)
			return -1;
		count += written;
	}
	return count;
}

static int write_plain(const struct export_folder *folder, const char *stamp, struct error *err)
{
	SCOPED(close_source) struct export_source source = { .session = session_of(folder->call) };
	const char *unfinished = folder_entry(folder, UNFINISHED_FILE);

	if (open_source(&source, NULL, false, err) < 0 || make_folder(folder->path, err) < 0 ||
	    (stamp && write_own_file(unfinished, stamp, err) < 0))
		return -1;

	int count = write_tables(folder, NULL, &source, source.columns, err);

	if (count < 0 || scripts_write_plain(folder, source.columns, err) < 0 ||
	    remove_file(unfinished, err) < 0)
		return -1;
	return count;
}

/* It writes nothing if an earlier run has done the same. */
static int write_partition(const struct exporter *exporter, size_t index, struct error *err)
{
	const struct export_folder *folder = &exporter->folder;
	const char *path = exporter->paths.items[index], *name = exporter->partitions.items[index];
	const char *stamp = export_stamp(folder->call, path);
	SCOPED(close_source) struct export_source source = { .session = session_of(folder->call) };
	struct error ignored;

	if (!parameter_is_on(folder->call, "force") && partition_is_finished(folder, name, stamp))
		return 0;
	if (open_source(&source, path, true, err) < 0)
		return -1;

	SCOPED(export_schema_close)
	sqlite3 *columns = scripts_settle_columns(folder, source.columns, err);

	if (!columns || partition_claim(folder, &source.session, path, &name, err) < 0 ||
	    partition_clear(folder, name, err) < 0)
		return -1;

	int count = write_tables(folder, name, &source, columns, err);

	if (count < 0)
		partition_clear(folder, name, &ignored);
	if (count < 0 || partition_release(folder, name, err) < 0 ||
	    partition_note_finished(folder, name, stamp, err) < 0)
		return -1;
	return count;
}

static void count_files(struct exporter *exporter, int count)
{
	exporter->file_count += (size_t)count;
	exporter->unchanged += !count;
}

static int export_in_job(void *context, size_t index, int reply_fd, struct error *err)
{
	int count = write_partition(context, index, err);

	return count < 0 ? -1 : write_all(reply_fd, &count, sizeof(count), err);
}

static int take_job(void *context, const struct job_result *result, struct error *err)
{
	struct exporter *exporter = context;
	int count;

	if (result->status != 0) {
		exporter->skipped++;
		return 0;
	}
	if (file_read(&result->reply, 0, &count, sizeof(count), err) < 0)
		return -1;
	count_files(exporter, count);
	return 0;
}

static bool has_entries(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	/* The first file of a plain export may have been cut short. */
	for (struct dirent *entry; folder && count < 3 && (entry = readdir(folder));)
		count += strncmp(entry->d_name, UNFINISHED_FILE, strlen(UNFINISHED_FILE)) != 0;
	if (folder)
		closedir(folder);
	return count > 2;
}

/* A fleet may grow, and an unfinished export may be run again. Anything else would mix two. */
static int check_folder(const struct export_folder *folder, const char *stamp, struct error *err)
{
	bool is_fleet = has_entries(folder_entry(folder, "meta")) ||
			access(folder_entry(folder, RECORDS_FOLDER), F_OK) == 0;
	SCOPED(buffer_free) struct buffer unfinished = { 0 };

	if (!has_entries(folder->path) || parameter_is_on(folder->call, "force") ||
	    (folder->is_partitioned && is_fleet))
		return 0;
	if (read_own_file(folder_entry(folder, UNFINISHED_FILE), &unfinished, err) < 0)
		return -1;
	if (stamp && !strcmp(stamp, buffer_text(&unfinished)))
		return 0;
	return error_set(err, "%s is not empty; %s-f writes into it anyway", folder->path,
			 is_fleet ? "--trace-name adds a trace to the others there, and " : "");
}

static int export_several(struct exporter *exporter, struct error *err)
{
	const struct export_folder *folder = &exporter->folder;
	const struct workers workers = { &exporter->paths, export_in_job, take_job, exporter };

	/* A folder that cannot be added to is reported once, and not for every trace. */
	if (has_entries(folder_entry(folder, "meta")) && scripts_write_partitioned(folder, err) < 0)
		return -1;
	return workers_run(&workers, err);
}

static int export_all(struct exporter *exporter, bool is_several, struct error *err)
{
	const struct export_folder *folder = &exporter->folder;
	const char *stamp = folder->is_partitioned
				    ? NULL
				    : export_stamp(folder->call, exporter->paths.items[0]);

	if ((folder->is_partitioned &&
	     partitions_name(folder, &exporter->paths, &exporter->partitions, err) < 0) ||
	    check_folder(folder, stamp, err) < 0)
		return -1;
	if (is_several)
		return export_several(exporter, err);

	int count = folder->is_partitioned ? write_partition(exporter, 0, err)
					   : write_plain(folder, stamp, err);

	if (count < 0)
		return -1;
	count_files(exporter, count);
	return 0;
}

static int run_export(struct invocation *call, struct error *err)
{
	SCOPED(exporter_free)
	struct exporter exporter = { .folder = { .call = call,
						 .arena = &call->arena,
						 .path = parameter_text(call, "output") } };
	struct export_folder *folder = &exporter.folder;

	if (!folder->path || !strcmp(folder->path, "-"))
		return error_usage(err, "export needs -o and a folder; for one table on standard "
					"output, use sql --csv");

	int is_several = trace_list_read(&exporter.paths, call, 0, err);

	if (is_several < 0 ||
	    compression_choose(call, COMPRESSION_NONE, &folder->compression, err) < 0)
		return -1;
	if (!is_several)
		*array_push(&exporter.paths) = call->operands.count ? call->operands.items[0]
								    : parameter_text(call, "input");
	folder->is_partitioned = is_several || parameter_find(call, "trace_name");
	if (export_all(&exporter, is_several, err) < 0)
		return -1;
	if (exporter.skipped == exporter.paths.count)
		return error_set(err, "no trace could be exported");
	if (folder->is_partitioned && scripts_write_partitioned(folder, err) < 0)
		return -1;
	if (exporter.unchanged)
		message(MESSAGE_NOTE, "%zu of %zu traces %s there already; -f writes all anew",
			exporter.unchanged, exporter.paths.count,
			exporter.unchanged == 1 ? "was" : "were");
	message(MESSAGE_NOTE, "wrote %zu CSV files, schema.sql, duckdb.sql and spark.sql to %s",
		exporter.file_count, folder->path);
	if (exporter.skipped)
		return error_set(err, "%zu of %zu traces %s skipped", exporter.skipped,
				 exporter.paths.count, exporter.skipped == 1 ? "was" : "were");
	return 0;
}

const struct command export_command = {
	.name = "export",
	.operands = "[FILE|FOLDER]... -o FOLDER",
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
		OPTION("force", 'f', NULL, NULL, "write into a folder that holds other files, and redo finished traces"),
		&pair_option,
		&pair_by_option,
	},
};
