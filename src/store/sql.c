#include "store/sql.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "base/files/file.h"

bool sql_failed_to_write(sqlite3 *db)
{
	int code = sqlite3_extended_errcode(db);

	return code == SQLITE_FULL || code == SQLITE_IOERR_WRITE;
}

void sql_describe_failure(sqlite3 *db, struct error *err)
{
	/* Our connections are read-only, so SQLite writes only its sorts and TEMP tables. */
	if (sql_failed_to_write(db))
		error_format(err, "cannot write a temporary file in %s (set TMPDIR to move it): %s",
			     temporary_folder(),
			     sqlite3_errcode(db) == SQLITE_FULL ? "the disk is full"
								: sqlite3_errmsg(db));
	else
		error_format(err, "%s", sqlite3_errmsg(db));
}

int sql_run(sqlite3 *db, struct error *err, const char *pattern, ...)
{
	va_list args;

	va_start(args, pattern);

	char *text = allocated(sqlite3_vmprintf(pattern, args));
	int status = sqlite3_exec(db, text, NULL, NULL, NULL);

	va_end(args);
	sqlite3_free(text);
	return status == SQLITE_OK ? 0 : sql_error(db, err);
}

static sqlite3_stmt *prepare(sqlite3 *db, struct error *err, const char *pattern, va_list args)
{
	char *text = allocated(sqlite3_vmprintf(pattern, args));
	sqlite3_stmt *statement = NULL;

	if (sqlite3_prepare_v2(db, text, -1, &statement, NULL) != SQLITE_OK)
		sql_describe_failure(db, err);
	sqlite3_free(text);
	return statement;
}

sqlite3_stmt *sql_prepare(sqlite3 *db, struct error *err, const char *pattern, ...)
{
	va_list args;

	va_start(args, pattern);

	sqlite3_stmt *statement = prepare(db, err, pattern, args);

	va_end(args);
	return statement;
}

int sql_exists(sqlite3 *db, struct error *err, const char *pattern, ...)
{
	va_list args;

	va_start(args, pattern);

	SCOPED_STATEMENT *query = prepare(db, err, pattern, args);

	va_end(args);
	return sql_step(query, err);
}

void sql_put(struct buffer *sql, const char *pattern, ...)
{
	va_list args;

	va_start(args, pattern);

	char *text = allocated(sqlite3_vmprintf(pattern, args));

	va_end(args);
	buffer_put_text(sql, text);
	sqlite3_free(text);
}

static void put_literal(struct buffer *sql, sqlite3_stmt *row, int column)
{
	int type = sqlite3_column_type(row, column);

	/* A fraction's own text has too few digits to give the same number again. */
	if (type == SQLITE_FLOAT)
		sql_put(sql, "%!.20e", sqlite3_column_double(row, column));
	else
		sql_put(sql, type == SQLITE_INTEGER ? "%s" : "%Q", sql_text(row, column));
}

int sql_put_rows(struct buffer *values, sqlite3_stmt *rows, struct error *err)
{
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		buffer_put_text(values, values->size ? ", " : "");
		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			buffer_put_text(values, i ? ", " : "(");
			put_literal(values, rows, i);
		}
		buffer_put_text(values, ")");
	}
	return status;
}

int sql_store_rows(sqlite3 *db, const char *name, sqlite3_stmt *rows, struct error *err)
{
	SCOPED(buffer_free) struct buffer columns = { 0 };
	SCOPED(buffer_free) struct buffer places = { 0 };

	if (!rows)
		return -1;
	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		sql_put(&columns, "%s\"%w\"", i ? ", " : "", sqlite3_column_name(rows, i));
		buffer_put_text(&places, i ? ", ?" : "?");
	}
	/* Outside a transaction, each row would be committed alone. */
	if (sql_run(db, err, "SAVEPOINT storing; CREATE TEMP TABLE \"%w\" (%s)", name,
		    buffer_text(&columns)) < 0)
		return -1;

	SCOPED_STATEMENT *insert = sql_prepare(db, err, "INSERT INTO temp.\"%w\" VALUES (%s)", name,
					       buffer_text(&places));
	int status = insert ? 0 : -1;

	while (status == 0 && (status = sql_step(rows, err)) > 0) {
		sql_bind_row(insert, rows);
		status = sql_step_once(insert, err);
	}
	return status < 0 ? -1 : sql_run(db, err, "RELEASE storing");
}

sqlite3 *sql_open_memory(void)
{
	sqlite3 *db;

	if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
		memory_exhausted();
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
	return db;
}

int sql_step(sqlite3_stmt *statement, struct error *err)
{
	if (!statement)
		return -1;

	int status = sqlite3_step(statement);

	if (status == SQLITE_ROW || status == SQLITE_DONE)
		return status == SQLITE_ROW;
	return sql_error(sqlite3_db_handle(statement), err);
}

int sql_step_once(sqlite3_stmt *statement, struct error *err)
{
	int status = sql_step(statement, err);

	sqlite3_reset(statement);
	return status;
}

int64_t sql_value_integer(sqlite3_value *value)
{
	return sqlite3_value_type(value) == SQLITE_NULL ? NO_VALUE : sqlite3_value_int64(value);
}

void sql_bind_integer(sqlite3_stmt *statement, int index, int64_t value)
{
	if (value == NO_VALUE)
		sqlite3_bind_null(statement, index);
	else
		sqlite3_bind_int64(statement, index, value);
}

void sql_bind_row(sqlite3_stmt *statement, sqlite3_stmt *row)
{
	for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
		sqlite3_bind_value(statement, i + 1, sqlite3_column_value(row, i));
}

size_t sql_fold_name(char lower[SQL_LONGEST_NAME], const char *name, size_t size)
{
	size = MIN(size, SQL_LONGEST_NAME);
	for (size_t i = 0; i < size; i++)
		lower[i] = (char)tolower((unsigned char)name[i]);
	return size;
}

static bool is_word_letter(char letter)
{
	return letter && strchr(SQL_WORD_LETTERS, letter);
}

const char *sql_find_word(const char *text, const char *at, const char *prefix)
{
	/* This takes a third of the time of strcasestr(). */
	const char firsts[] = { (char)tolower((unsigned char)*prefix),
				(char)toupper((unsigned char)*prefix), '\0' };
	size_t size = strlen(prefix);

	while ((at = strpbrk(at, firsts)) &&
	       (strncasecmp(at, prefix, size) != 0 || (at > text && is_word_letter(at[-1]))))
		at++;
	return at;
}

const char *sql_skip_comments(const char *text)
{
	for (;;) {
		text += strspn(text, " \t\r\n\f;");
		if (!strncmp(text, "--", 2))
			text = strchrnul(text, '\n');
		else if (!strncmp(text, "/*", 2))
			text = strstr(text + 2, "*/") ? strstr(text + 2, "*/") + 2 : "";
		else
			return text;
	}
}

const char *sql_find_name(const char *text, const char *name)
{
	for (const char *at = text; *(at = sql_skip_comments(at));) {
		size_t size = strspn(at, SQL_WORD_LETTERS);

		if (size == strlen(name) && size && !sqlite3_strnicmp(at, name, (int)size))
			return at;
		if (*at == '\'' && strchr(at + 1, '\''))
			at = strchr(at + 1, '\'');
		at += MAX(size, 1);
	}
	return NULL;
}

bool sql_mentions(const char *text, const char *name)
{
	/* A name with a quote in it may be spelled in several ways. */
	if (!*name || strpbrk(name, "'\"`"))
		return true;
	for (const char *at = text; (at = sql_find_word(text, at, name)); at++)
		if (!is_word_letter(at[strlen(name)]))
			return true;
	return false;
}

bool sql_has_table(sqlite3 *db, const char *schema, const char *name)
{
	return sqlite3_table_column_metadata(db, schema, name, NULL, NULL, NULL, NULL, NULL,
					     NULL) == SQLITE_OK;
}

bool sql_can_read(sqlite3 *db, const char *name)
{
	struct error ignored;

	return sql_exists(db, &ignored, "SELECT * FROM \"%w\" LIMIT 0", name) == 0;
}
