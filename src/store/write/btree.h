/*
 * Writes a new SQLite file directly, page after page, as https://sqlite.org/fileformat2.html
 * describes. Rows arrive in rowid order, so no page is ever revisited, which is several times
 * quicker than INSERT. Only rowid tables can be written this way: no indexes.
 */
#pragma once

#include "base/array.h"
#include "store/write/row.h"

#define BTREE_PAGE_SIZE 4096
#define BTREE_LEVELS 5

/* Errors are sticky: `failed` is set, later calls do nothing, and page_file_finish() reports it. */
struct page_file {
	int fd;
	uint32_t page_count;
	struct buffer pending; /* the last pages, not written yet */
	struct buffer payload;
	bool failed;
	struct error error;
};

struct child_page {
	int64_t last_rowid;
	uint32_t number;
};

/* Zeroed but for `file`, a table is empty. */
struct btree {
	struct page_file *file;
	int64_t last_rowid;
	uint8_t *leaf; /* being filled: cells from the end, pointers to them from the start */
	uint32_t cell_count, content_start;
	ARRAY(struct child_page) levels[BTREE_LEVELS]; /* pages that have no parent yet */
};

/* @fd is an empty file that can seek. */
void page_file_start(struct page_file *file, int fd);
/* Makes @schema the file's sqlite_schema, writes the header, and frees both. */
int page_file_finish(struct page_file *file, struct btree *schema, uint32_t application_id,
		     uint32_t user_version, struct error *err);
void page_file_free(struct page_file *file);

/* @rowid is above every earlier one. An INTEGER PRIMARY KEY column must be NULL in @row. */
void btree_append_at(struct btree *tree, int64_t rowid, const struct row *row);
/* Writes what is left, frees the table, and gives its root page. */
uint32_t btree_finish(struct btree *tree);
void btree_free(struct btree *tree);

static inline void btree_append(struct btree *tree, const struct row *row)
{
	btree_append_at(tree, tree->last_rowid + 1, row);
}
