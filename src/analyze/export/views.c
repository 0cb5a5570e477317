#include "analyze/export/views.h"

#include <dirent.h>
#include <stdlib.h>

#include "store/export_schema.h"

#define DUCKDB_START                                                                               \
	"-- Written by kwork-analyze export. Use: duckdb -init duckdb.sql\n"                       \
	"-- If the folder has moved, first run: SET VARIABLE kwork_folder = 'PATH'\n\n"            \
	"CREATE OR REPLACE MACRO kwork_files(pattern) AS\n"                                        \
	"  regexp_replace(coalesce(getvariable('kwork_folder'), %Q), '[*?[]', '[\\0]', 'g')\n"     \
	"  || '/' || pattern;\n"
#define DUCKDB_OPTIONS                                                                             \
	"  auto_detect = false, header = true, delim = ',', quote = '\"', escape = '\"', "         \
	"new_line = '\\n',\n  allow_quoted_nulls = false, hive_partitioning = false"
/* DuckDB pads short rows that have quoted newlines only if it reads each file in one piece. */
#define DUCKDB_PARTITION_OPTIONS ", null_padding = true, parallel = false, filename = 'kwork_file'"
/* This matches each of export_suffixes, and not the .part of an unfinished file. */
#define DUCKDB_PARTITION_FILES "trace=*/data.*[sg][vzt]"

#define SPARK_START                                                                                \
	"-- Written by kwork-analyze export. Use: spark-sql -d kwork_folder=PATH -i spark.sql\n"
/* Spark tells NULL from empty text only if nullValue is some other text. No field has a NUL. */
#define SPARK_OPTIONS                                                                              \
	"  header 'true', multiLine 'true', escape '\"', lineSep '\\n', nullValue '\\u0000null'"

/* A table's columns, as the parts of its views list them. */
struct view_columns {
	struct buffer duckdb, duckdb_nulls, spark, spark_nulls;
};

static void free_columns(struct view_columns *lists)
{
	buffer_free(&lists->duckdb);
	buffer_free(&lists->duckdb_nulls);
	buffer_free(&lists->spark);
	buffer_free(&lists->spark_nulls);
}

static void put_spark_name(struct buffer *text, const char *name)
{
	buffer_put_text(text, "`");
	for (const char *at = name; *at; at++)
		buffer_put_repeated(text, (uint8_t)*at, *at == '`' ? 2 : 1);
	buffer_put_text(text, "`");
}

static void list_column(struct view_columns *lists, const char *name, const char *type)
{
	const char *before = lists->spark.size ? ",\n  " : "\n  ";
	const char *spark_type = !strcmp(type, INTEGER_TYPE) ? "BIGINT"
				 : !strcmp(type, REAL_TYPE)  ? "DOUBLE"
							     : "STRING";

	sql_put(&lists->duckdb, "%s%Q: %Q", before, name, type);
	sql_put(&lists->duckdb_nulls, "%sNULL::%s AS \"%w\"", before, type, name);
	buffer_put_text(&lists->spark, before);
	put_spark_name(&lists->spark, name);
	buffer_printf(&lists->spark, " %s", spark_type);
	buffer_printf(&lists->spark_nulls, "%sCAST(NULL AS %s) AS ", before, spark_type);
	put_spark_name(&lists->spark_nulls, name);
}

/* It stops at the first file, so that adding a trace to a large folder stays cheap. */
static bool has_partition(const struct export_folder *folder, const char *table)
{
	DIR *entries = opendir(folder_entry(folder, "%s", table));
	bool found = false;

	for (struct dirent *entry; entries && !found && (entry = readdir(entries));)
		found = !strncmp(entry->d_name, "trace=", strlen("trace=")) &&
			folder_find_file(folder,
					 folder_entry(folder, "%s/%s/data", table, entry->d_name));
	if (entries)
		closedir(entries);
	return found;
}

static int put_views(const struct export_folder *folder, sqlite3 *columns, const char *table,
		     struct buffer *duckdb, struct buffer *spark, struct error *err)
{
	SCOPED_STATEMENT *rows = export_schema_columns(columns, table, err);
	SCOPED(free_columns) struct view_columns lists = { 0 };
	const char *suffix = export_suffixes[folder->compression.kind];
	int status;

	while ((status = sql_step(rows, err)) > 0)
		list_column(&lists, sql_text(rows, 0), sql_text(rows, 1));
	sql_put(duckdb, "\nCREATE OR REPLACE VIEW \"%w\" AS ", table);
	buffer_put_text(spark, "\nCREATE OR REPLACE TEMPORARY VIEW ");
	put_spark_name(spark, table);
	if (!folder->is_partitioned) {
		sql_put(duckdb,
			"FROM read_csv(kwork_files('%q%s'), columns = {%s\n},\n" DUCKDB_OPTIONS
			");\n",
			table, suffix, buffer_text(&lists.duckdb));
		buffer_printf(
			spark,
			" (%s\n) USING csv OPTIONS (path \"${kwork_folder}/%s%s\",\n" SPARK_OPTIONS
			");\n",
			buffer_text(&lists.spark), table, suffix);
	} else if (has_partition(folder, table)) {
		sql_put(duckdb,
			"SELECT * EXCLUDE (kwork_file),\n"
			"  regexp_extract(kwork_file, 'trace=([^/]*)/[^/]*$', 1) AS trace\n"
			"FROM read_csv(kwork_files('%q/" DUCKDB_PARTITION_FILES
			"'), columns = {%s\n},\n" DUCKDB_OPTIONS DUCKDB_PARTITION_OPTIONS ");\n",
			table, buffer_text(&lists.duckdb));
		list_column(&lists, "trace", TEXT_TYPE);
		buffer_printf(spark,
			      " (%s\n) USING csv OPTIONS (path \"${kwork_folder}/%s\", "
			      "pathGlobFilter '*.{csv,gz,zst}',\n" SPARK_OPTIONS ");\n",
			      buffer_text(&lists.spark), table);
	} else {
		/* Both engines refuse a path that has no files. */
		list_column(&lists, "trace", TEXT_TYPE);
		buffer_printf(duckdb, "SELECT%s\nWHERE false;\n", buffer_text(&lists.duckdb_nulls));
		buffer_printf(spark, " AS SELECT%s\nWHERE false;\n",
			      buffer_text(&lists.spark_nulls));
	}
	return status;
}

int views_write(const struct export_folder *folder, sqlite3 *columns, struct error *err)
{
	SCOPED_STATEMENT *tables = export_schema_tables(columns, err);
	SCOPED(scoped_free) char *place = realpath(folder->path, NULL);
	SCOPED(buffer_free) struct buffer duckdb = { 0 };
	SCOPED(buffer_free) struct buffer spark = { 0 };
	int status;

	if (!place)
		return error_errno(err, "%s", folder->path);
	sql_put(&duckdb, DUCKDB_START, place);
	buffer_put_text(&spark, SPARK_START);
	while ((status = sql_step(tables, err)) > 0)
		if (put_views(folder, columns, sql_text(tables, 0), &duckdb, &spark, err) < 0)
			return -1;
	if (status < 0 ||
	    write_own_file(folder_entry(folder, "duckdb.sql"), buffer_text(&duckdb), err) < 0)
		return -1;
	return write_own_file(folder_entry(folder, "spark.sql"), buffer_text(&spark), err);
}
