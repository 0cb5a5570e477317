/*
 * A new database whose tables are filled by the page writer. SQLite checks each declaration first,
 * in memory, and the file fails if one asks for more than plain rowid tables and views.
 */
#pragma once

#include "base/containers/intern.h"
#include "store/sql.h"
#include "store/write/row_queue.h"

/* It appends what follows the name in the CREATE statement for @subject. */
typedef void definition_writer(struct buffer *sql, const void *subject);

/* There may be very many, so the SQL of each is written only when the file is finished. */
struct unchecked_object {
	const char *name;
	definition_writer *define;
	const void *subject;
	struct btree *rows; /* NULL for a view */
};

/* Errors are sticky, and table_file_finish() reports the first. It must not move once started. */
struct table_file {
	struct page_file pages;
	/* While it has a thread, `pages` and the trees are that thread's. */
	struct row_queue queue;
	sqlite3 *schema;
	struct btree entries; /* the rows of sqlite_schema */
	struct row entry;
	struct intern_set names; /* The `data` of each is its struct btree. */
	ARRAY(struct btree *) trees;
	ARRAY(struct unchecked_object) unchecked;
};

/* @fd is an empty file that can seek. */
void table_file_start(struct table_file *file, int fd);
/* Runs the statement CREATE @kind @name @definition. */
void table_file_declare(struct table_file *file, const char *kind, const char *name,
			const char *definition);
/*
 * Declares a table that gets no rows. This skips SQLite's check, which would be a large part of the
 * time that a small trace takes. Call it before any row is queued.
 */
void table_file_list_empty(struct table_file *file, const char *name, const char *definition);
/*
 * Declares a table and gives its rows or, if @column_count is 0, a view. This too skips the check,
 * which takes longer with each object. So the caller vouches for @name and the definition. @name
 * and @subject must last until the file is finished.
 */
struct btree *table_file_declare_unchecked(struct table_file *file, const char *name,
					   definition_writer *define, const void *subject,
					   size_t column_count);
/* Gives the rows of the declared table @name, to append to through `queue`. */
struct btree *table_file_rows(struct table_file *file, const char *name);
/* Makes the file fail for this reason, unless it has failed already. */
void table_file_fail(struct table_file *file, const struct error *cause);
int table_file_finish(struct table_file *file, uint32_t application_id, uint32_t user_version,
		      struct error *err);
void table_file_free(struct table_file *file);

/* A failure may show only after more rows. */
static inline bool table_file_has_failed(const struct table_file *file)
{
	return !file->queue.batch && file->pages.failed;
}
