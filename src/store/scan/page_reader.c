#include "store/scan/page_reader.h"

#include "base/bytes.h"

#define PAGE BTREE_PAGE_SIZE
#define CELL_COUNT_OFFSET 3
#define LAST_CHILD_OFFSET 8
#define PAGE_SIZE_OFFSET 16
#define ENCODING_OFFSET 56
#define UTF8 1

/* With a write-ahead log, or amid a change, the file does not have the latest rows. */
static sqlite3_file *plain_file(sqlite3 *db)
{
	static const uint8_t size_versions_and_reserve[] = { PAGE >> 8, PAGE & 0xff, 1, 1, 0 };
	uint8_t header[FILE_HEADER_SIZE];
	sqlite3_file *file = NULL;

	if (sqlite3_txn_state(db, "main") == SQLITE_TXN_WRITE ||
	    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) ||
	    !file->pMethods || file->pMethods->xRead(file, header, sizeof(header), 0) ||
	    load_u32(header + ENCODING_OFFSET, !HOST_BIG_ENDIAN) != UTF8)
		return NULL;
	return memcmp(header + PAGE_SIZE_OFFSET, size_versions_and_reserve,
		      sizeof(size_versions_and_reserve))
		       ? NULL
		       : file;
}

void page_reader_open(struct page_reader *reader, sqlite3 *db, const char *table)
{
	struct error ignored;
	SCOPED_STATEMENT *root = sql_prepare(
		db, &ignored,
		"SELECT rootpage FROM main.sqlite_schema WHERE type = 'table' AND name = %Q AND "
		"NOT EXISTS (SELECT 1 FROM temp.sqlite_schema WHERE name = %Q COLLATE NOCASE)",
		table, table);

	if (sql_step(root, &ignored) <= 0)
		return;
	reader->root = (uint32_t)sqlite3_column_int64(root, 0);
	reader->file = plain_file(db);
}

static inline uint32_t big_u16(const uint8_t *at)
{
	return load_u16(at, !HOST_BIG_ENDIAN);
}

/* Reads a variable-length integer of up to eight bytes, and moves @at past it. */
static inline int64_t take_varint(const uint8_t **at)
{
	int64_t value = 0;

	for (int i = 0; i < 8; i++) {
		uint8_t byte = *(*at)++;

		value = value << 7 | (byte & 0x7f);
		if (byte < 0x80)
			break;
	}
	return value;
}

/* Whatever the pointers hold, the cell starts inside the page. */
static inline const uint8_t *cell_of(const uint8_t *page, size_t header_size, uint32_t index)
{
	return page + big_u16(page + (header_size + 2 * index) % PAGE) % PAGE;
}

static const uint8_t *load_page(struct page_reader *reader, struct held_page *held, uint32_t number)
{
	sqlite3_file *file = reader->file;

	if (number < 2)
		return NULL;
	if (held->number != number)
		held->number =
			file->pMethods->xRead(file, held->bytes, PAGE, (number - INT64_C(1)) * PAGE)
				? 0
				: number;
	return held->number ? held->bytes : NULL;
}

/* A parent's cell is a child's number, and then the highest rowid below that child. */
static uint32_t child_with(const uint8_t *parent, int64_t rowid)
{
	uint32_t count = big_u16(parent + CELL_COUNT_OFFSET), low = 0, high = count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		const uint8_t *key = cell_of(parent, BTREE_INTERIOR_HEADER_SIZE, middle) + 4;

		if (take_varint(&key) < rowid)
			low = middle + 1;
		else
			high = middle;
	}
	return load_u32(low < count ? cell_of(parent, BTREE_INTERIOR_HEADER_SIZE, low)
				    : parent + LAST_CHILD_OFFSET,
			!HOST_BIG_ENDIAN);
}

static inline bool leaf_has(const struct page_reader *reader, int64_t rowid)
{
	return (uint64_t)rowid - (uint64_t)reader->first_rowid < reader->cell_count;
}

static __attribute__((noinline)) bool find_leaf(struct page_reader *reader, int64_t rowid)
{
	uint32_t number = reader->root;

	reader->cell_count = reader->next_cell = 0;
	for (size_t depth = 0; reader->file && depth < ARRAY_SIZE(reader->path); depth++) {
		const uint8_t *page = load_page(reader, &reader->path[depth], number);

		if (page && page[0] == BTREE_LEAF_TYPE) {
			const uint8_t *cell = cell_of(page, BTREE_LEAF_HEADER_SIZE, 0);

			take_varint(&cell);
			reader->first_rowid = take_varint(&cell);
			reader->cell_count = big_u16(page + CELL_COUNT_OFFSET);
			reader->leaf = page;
			return leaf_has(reader, rowid);
		}
		if (!page || page[0] != BTREE_INTERIOR_TYPE)
			break;
		number = child_with(page, rowid);
	}
	return false;
}

/*
 * By a column's type, this says how to get its integer without a branch: shift the next eight bytes
 * down, keep the bits of `mask`, and set those of `constant`.
 */
static const struct {
	uint8_t size, shift;
	bool is_integer;
	int8_t mask;
	int64_t constant;
} forms[UINT8_MAX + 1] = {
	[0] = { 0, 0, true, 0, NO_VALUE }, [1] = { 1, 56, true, -1, 0 },
	[2] = { 2, 48, true, -1, 0 },	   [3] = { 3, 40, true, -1, 0 },
	[4] = { 4, 32, true, -1, 0 },	   [5] = { 6, 16, true, -1, 0 },
	[6] = { 8, 0, true, -1, 0 },	   [8] = { 0, 0, true, 0, 0 },
	[9] = { 0, 0, true, 0, 1 },
};

bool page_reader_get(struct page_reader *reader, int64_t rowid, int64_t *integers, size_t count,
		     struct row_text *text)
{
	if (unlikely(!leaf_has(reader, rowid)) && !find_leaf(reader, rowid))
		return false;

	const uint8_t *at = cell_of(reader->leaf, BTREE_LEAF_HEADER_SIZE,
				    (uint32_t)(rowid - reader->first_rowid));
	int64_t size = take_varint(&at);

	/* A record starts with the size of its header, and the rowid's own column is NULL there. */
	if (take_varint(&at) != rowid || size > reader->leaf + PAGE - at ||
	    size > BTREE_MOST_LOCAL || at[0] < 2 || at[0] >= 0x80 || at[1])
		return false;

	const uint8_t *types = at + 2, *body = at + at[0];
	size_t type_count = (size_t)at[0] - 2, stored = MIN(count, type_count);
	bool are_integers = true;

	for (size_t i = 0; i < stored; i++) {
		const __typeof__(forms[0]) *form = &forms[types[i]];
		int64_t bits = (int64_t)load_u64(body, !HOST_BIG_ENDIAN);

		body += form->size;
		are_integers &= form->is_integer;
		integers[i] = (bits >> form->shift & form->mask) | form->constant;
	}
	for (size_t i = stored; i < count; i++)
		integers[i] = NO_VALUE;
	*text = (struct row_text){ 0 };
	if (unlikely(type_count > count && types[count])) {
		if (types[count] < ROW_TEXT_TYPE || types[count] >= 0x80 || types[count] % 2 == 0)
			return false;
		*text = (struct row_text){ body, (size_t)(types[count] - ROW_TEXT_TYPE) / 2 };
	}
	return are_integers && body + text->size <= at + size;
}

/* Gives false unless the record ends just at @end, with no REAL and no column too many. */
static inline bool decode_record(const uint8_t *record, const uint8_t *end,
				 struct print_value *value, size_t count)
{
	const uint8_t *type = record + 1, *types_end = record + *record, *body = types_end;
	const struct print_value *values_end = value + count;

	if (*record >= 0x80 || types_end > end)
		return false;
	for (; type < types_end && value < values_end; value++) {
		const __typeof__(forms[0]) *form = &forms[*type];

		if (likely(form->is_integer)) {
			int64_t bits = (int64_t)load_u64(body, !HOST_BIG_ENDIAN);

			body += form->size;
			value->is_present = *type++;
			value->integer = (bits >> form->shift & form->mask) | form->constant;
			value->bytes = NULL;
			continue;
		}

		int64_t code = take_varint(&type), size = (code - ROW_BLOB_TYPE) / 2;

		if (code < ROW_BLOB_TYPE || size > end - body)
			return false;
		*value = (struct print_value){ true, 0, (const char *)body, (size_t)size };
		body += size;
	}
	for (; value < values_end; value++)
		*value = (struct print_value){ .integer = NO_VALUE };
	return type == types_end && body == end;
}

/* Rowids may have holes, so the leaf that find_leaf() comes to is searched whatever it gives. */
static __attribute__((noinline)) bool find_cell(struct page_reader *reader, int64_t rowid)
{
	find_leaf(reader, rowid);
	for (; reader->next_cell < reader->cell_count; reader->next_cell++) {
		const uint8_t *at =
			cell_of(reader->leaf, BTREE_LEAF_HEADER_SIZE, reader->next_cell);

		take_varint(&at);
		if (take_varint(&at) >= rowid)
			return true;
	}
	return false;
}

bool page_reader_next(struct page_reader *reader, int64_t *rowid, struct print_value *values,
		      size_t count)
{
	if (unlikely(!reader->next_cell || reader->next_cell >= reader->cell_count) &&
	    !find_cell(reader, *rowid))
		return false;

	const uint8_t *at = cell_of(reader->leaf, BTREE_LEAF_HEADER_SIZE, reader->next_cell++);
	int64_t size = take_varint(&at), found = take_varint(&at);

	/* A rowid of nine bytes, such as a negative one, has not ended yet. */
	if (found < *rowid || at[-1] >= 0x80 || size > reader->leaf + PAGE - at ||
	    size > BTREE_MOST_LOCAL || !decode_record(at, at + size, values, count))
		return false;
	*rowid = found;
	return true;
}
