/*
 * Writes a new SQLite file directly, as https://sqlite.org/fileformat2.html describes. Rows arrive
 * in rowid order, so every page is written once and never read, which is several times quicker
 * than INSERT. Only rowid tables can be written this way.
 *
 * A table is a tree of pages. Each table fills one leaf in memory, and the leaf joins the end of
 * the file when the next row does not fit. The table then remembers only that page's number and its
 * last rowid, until it has enough such orphans for a parent. Say that a leaf holds two rows:
 *
 *   call                page written    orphans of t, as (last rowid, page)
 *   append t 1, t 2
 *   append t 3          2: t 1, t 2     (2, 2)
 *   append u 1, t 4
 *   finish u            3: u 1          (2, 2)          The root of u is page 3.
 *   finish t            4: t 3, t 4     (2, 2) (4, 4)
 *                       5: parent                       The root of t is page 5.
 *
 * Page 1 holds the file's header and the root of sqlite_schema, which lists the other roots. It is
 * therefore written last, over a blank page.
 */
#pragma once

#include "base/containers/array.h"
#include "base/files/write_behind.h"
#include "store/write/row.h"

#define BTREE_PAGE_SIZE 4096
#define BTREE_LEVELS 5
#define BTREE_LEAF_TYPE 13
#define BTREE_LEAF_HEADER_SIZE 8
#define BTREE_INTERIOR_TYPE 5
#define BTREE_INTERIOR_HEADER_SIZE 12
/* A longer row goes on in overflow pages. */
#define BTREE_MOST_LOCAL (BTREE_PAGE_SIZE - 35)
/* SQLite locks the bytes at 1 GiB, so that page holds nothing. */
#define BTREE_LOCK_PAGE ((1U << 30) / BTREE_PAGE_SIZE + 1)

#define FILE_HEADER_SIZE 100

/* What the first bytes of a file tell. All is zero unless it is an SQLite database. */
struct file_header {
	bool is_database;
	bool was_changed; /* SQLite itself has written to it since page_file_finish() did. */
	uint32_t application_id, user_version;
};

/* Errors are sticky: `failed` is set, later calls do nothing, and page_file_finish() reports it. */
struct page_file {
	struct write_behind writer;
	uint32_t page_count;
	struct buffer pending; /* These last pages are not written yet. */
	struct buffer payload;
	bool failed;
	struct error error;
};

struct child_page {
	int64_t last_rowid;
	uint32_t number;
};

/* Set the first three members and leave the rest zero, and the table is empty. */
struct btree {
	struct page_file *file;
	const char *name;
	size_t column_count;
	int64_t last_rowid;
	uint8_t *leaf; /* Cells fill it from the end, and pointers to them from the start. */
	uint32_t leaf_size, cell_count, content_start;
	/* These pages have no parent yet. The BTREE_LEVELS lists come with the first of them. */
	ARRAY(struct child_page) * levels;
};

struct file_header file_header_read(const uint8_t *bytes, size_t size);

/* @fd is an empty file that can seek. */
void page_file_start(struct page_file *file, int fd);
/* Makes @schema the file's sqlite_schema, and writes the header. */
int page_file_finish(struct page_file *file, struct btree *schema, uint32_t application_id,
		     uint32_t user_version, struct error *err);
/* Makes the file fail with this message, unless it has failed already. */
void page_file_fail(struct page_file *file, const char *format, ...) PRINTF_LIKE(2, 3);
void page_file_free(struct page_file *file);

/*
 * The file fails unless @rowid is above every earlier one and @row has the table's number of
 * columns. An INTEGER PRIMARY KEY column must be NULL in @row, since the rowid is its value.
 */
void btree_append_record(struct btree *tree, int64_t rowid, const struct record *row);
/*
 * Does the same for a row of @nulls NULLs and then @count integers, with NULLs for the table's
 * other columns, in much less time. It may give false and do nothing, and then the caller builds
 * the row.
 */
bool btree_try_integers(struct btree *tree, int64_t rowid, size_t nulls, const int64_t *integers,
			size_t count);
/* Writes what is left, frees the table, and gives its root page. */
uint32_t btree_finish(struct btree *tree);
void btree_free(struct btree *tree);

static inline void btree_append_at(struct btree *tree, int64_t rowid, const struct row *row)
{
	const struct record record = row_record(row);

	btree_append_record(tree, rowid, &record);
}

static inline void btree_append(struct btree *tree, const struct row *row)
{
	btree_append_at(tree, tree->last_rowid + 1, row);
}
