/*
 * Reads rows straight from the pages of a database, which takes a tenth of the time of a SELECT. It
 * is the counterpart of write/btree.h, and knows only short rows of integers, texts and blobs. It
 * declines anything else, damage included, and so leaves to SQLite both the rare row and the
 * verdict on a bad file.
 */
#pragma once

#include "event/print/format.h"
#include "store/schema.h"
#include "store/write/btree.h"

/* A row is decoded before its bounds are checked, so this much may be read beyond a page. */
#define PAGE_SLACK 1088

struct held_page {
	uint32_t number; /* 0 if it holds none */
	uint8_t bytes[BTREE_PAGE_SIZE + PAGE_SLACK];
};

struct page_reader {
	sqlite3_file *file; /* NULL if every row is declined */
	uint32_t root;
	struct held_page path[BTREE_LEVELS + 1]; /* from the root to the latest leaf */
	const uint8_t *leaf;
	int64_t first_rowid; /* of that leaf */
	uint32_t cell_count;
	uint32_t next_cell; /* Set it to 0 to make page_reader_next() seek. */
};

/* The text that follows a row's integers. `bytes` is NULL if there is none, and has no NUL. */
struct row_text {
	const void *bytes;
	size_t size;
};

/* @reader must be zeroed. The file must not change while it is in use. */
void page_reader_open(struct page_reader *reader, sqlite3 *db, const char *table);
/*
 * Reads the first row from *@rowid on, and sets that to its own; or gives false, as it does at the
 * end. An INTEGER PRIMARY KEY is given as NULL. The values last until the next call.
 */
bool page_reader_next(struct page_reader *reader, int64_t *rowid, struct print_value *values,
		      size_t count);
/*
 * Reads the @count integers after the rowid's own column, or gives false. It needs consecutive
 * rowids, as those of facts are. @text lasts until the next call.
 */
bool page_reader_get(struct page_reader *reader, int64_t rowid, int64_t *integers, size_t count,
		     struct row_text *text);
