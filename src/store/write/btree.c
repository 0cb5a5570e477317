#include "store/write/btree.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/files/file.h"

#define PAGE BTREE_PAGE_SIZE
/* A table's first leaf starts this small and doubles, since there may be very many tables. */
#define FIRST_LEAF_SIZE 128
#define WRITE_SIZE (256U << 10)
/* A parent gets this many children, or one more. At 15 bytes each, they fit even on page 1. */
#define FANOUT 256
/* At least this much of a long row stays in its leaf. */
#define LEAST_LOCAL ((PAGE - 12) * 32 / 255 - 23)
#define MOST_QUICK_COLUMNS 16
/* the size of a short row, its rowid, and the size of its header */
#define LONGEST_CELL_HEAD (1 + 9 + 1)
#define MOST_PAGES 0x3fffffffU

#define FILE_MAGIC "SQLite format 3"
#define CHANGE_COUNTER_OFFSET 24
#define USER_VERSION_OFFSET 60
#define APPLICATION_ID_OFFSET 68

static void put_big_endian(uint8_t *at, size_t size, uint64_t value)
{
	store_unsigned(at, size, value, !HOST_BIG_ENDIAN);
}

void page_file_fail(struct page_file *file, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!file->failed)
		vsnprintf(file->error.message, sizeof(file->error.message), format, args);
	va_end(args);
	file->failed = true;
}

static void write_pending(struct page_file *file)
{
	if (!file->failed)
		file->failed = write_behind_put(&file->writer, &file->pending, &file->error) < 0;
	file->pending.size = 0;
}

static uint32_t page_after(uint32_t number)
{
	return number + 1 + (number + 1 == BTREE_LOCK_PAGE);
}

static uint32_t add_page(struct page_file *file, const uint8_t *page)
{
	if (file->page_count + 1 == BTREE_LOCK_PAGE)
		buffer_put_repeated(&file->pending, 0, PAGE);
	buffer_put(&file->pending, page, PAGE);
	if (file->page_count >= MOST_PAGES)
		page_file_fail(file, "the database would pass the limit of 4 TiB");
	if (file->pending.size >= WRITE_SIZE)
		write_pending(file);
	return file->page_count = page_after(file->page_count);
}

void page_file_start(struct page_file *file, int fd)
{
	static const uint8_t first_page[PAGE];

	*file = (struct page_file){ .writer.fd = fd };
	add_page(file, first_page);
}

/* @page is zeroed. Its header starts at @offset. */
static void fill_interior(uint8_t *page, size_t offset, const struct child_page *children,
			  size_t count)
{
	uint8_t *header = page + offset;
	size_t content_start = PAGE;

	for (size_t i = 0; i + 1 < count; i++) {
		uint8_t cell[4 + 9];
		size_t size = 4 + varint_put(cell + 4, (uint64_t)children[i].last_rowid);

		put_big_endian(cell, 4, children[i].number);
		content_start -= size;
		memcpy(page + content_start, cell, size);
		put_big_endian(header + BTREE_INTERIOR_HEADER_SIZE + 2 * i, 2, content_start);
	}
	header[0] = BTREE_INTERIOR_TYPE;
	put_big_endian(header + 3, 2, count - 1);
	put_big_endian(header + 5, 2, content_start);
	put_big_endian(header + 8, 4, children[count - 1].number);
}

/* Writes a parent for the first @count pages of @level. */
static struct child_page adopt(struct btree *tree, size_t level, size_t count)
{
	__typeof__(tree->levels[0]) *orphans = &tree->levels[level];
	uint8_t page[PAGE] = { 0 };

	fill_interior(page, 0, orphans->items, count);

	struct child_page parent = { orphans->items[count - 1].last_rowid,
				     add_page(tree->file, page) };

	orphans->count -= count;
	memmove(orphans->items, orphans->items + count, orphans->count * sizeof(parent));
	return parent;
}

static void add_child(struct btree *tree, size_t level, struct child_page child)
{
	tree->levels = tree->levels ?: allocate(BTREE_LEVELS, sizeof(*tree->levels));
	*array_push(&tree->levels[level]) = child;
	/* Two are held back, since the last parent must not be left with one child. */
	if (tree->levels[level].count == FANOUT + 2 && level + 1 < BTREE_LEVELS)
		add_child(tree, level + 1, adopt(tree, level, FANOUT));
}

static void grow_leaf(struct btree *tree, uint32_t size)
{
	uint32_t shift = size - tree->leaf_size;
	uint8_t *leaf = allocate(1, size);

	memcpy(leaf + tree->content_start + shift, tree->leaf + tree->content_start,
	       tree->leaf_size - tree->content_start);
	for (size_t i = 0, at = BTREE_LEAF_HEADER_SIZE; i < tree->cell_count; i++, at += 2)
		put_big_endian(leaf + at, 2, load_u16(tree->leaf + at, !HOST_BIG_ENDIAN) + shift);
	free(tree->leaf);
	tree->leaf = leaf;
	tree->leaf_size = size;
	tree->content_start += shift;
}

static void close_leaf(struct btree *tree)
{
	if (tree->leaf_size < PAGE)
		grow_leaf(tree, PAGE);

	uint8_t *page = tree->leaf;
	size_t pointers_end = BTREE_LEAF_HEADER_SIZE + 2 * tree->cell_count;

	page[0] = BTREE_LEAF_TYPE;
	put_big_endian(page + 3, 2, tree->cell_count);
	put_big_endian(page + 5, 2, tree->content_start);
	memset(page + pointers_end, 0, tree->content_start - pointers_end);
	add_child(tree, 0, (struct child_page){ tree->last_rowid, add_page(tree->file, page) });
	tree->cell_count = 0;
	tree->content_start = PAGE;
}

static void open_first_leaf(struct btree *tree)
{
	tree->leaf = allocate(1, FIRST_LEAF_SIZE);
	tree->content_start = tree->leaf_size = FIRST_LEAF_SIZE;
}

static inline void point_to_cell(struct btree *tree)
{
	uint16_t pointer = htobe16((uint16_t)tree->content_start);

	memcpy(tree->leaf + BTREE_LEAF_HEADER_SIZE + 2 * tree->cell_count++, &pointer,
	       sizeof(pointer));
}

static inline uint8_t *new_cell(struct btree *tree, size_t size)
{
	while (tree->content_start < BTREE_LEAF_HEADER_SIZE + 2 * (tree->cell_count + 1) + size)
		if (tree->leaf_size < PAGE)
			grow_leaf(tree, 2 * tree->leaf_size);
		else
			close_leaf(tree);
	tree->content_start -= size;
	point_to_cell(tree);
	return tree->leaf + tree->content_start;
}

/* Writes @bytes as a chain of overflow pages, and gives the number of the first. */
static uint32_t add_overflow(struct page_file *file, const uint8_t *bytes, size_t size)
{
	uint32_t first = page_after(file->page_count);

	while (size) {
		uint8_t page[PAGE] = { 0 };
		size_t part = MIN(size, PAGE - 4);

		if (part < size)
			put_big_endian(page, 4, page_after(page_after(file->page_count)));
		memcpy(page + 4, bytes, part);
		add_page(file, page);
		bytes += part;
		size -= part;
	}
	return first;
}

static void append_long_row(struct btree *tree, int64_t rowid, const struct record *row)
{
	struct buffer *payload = &tree->file->payload;
	uint8_t head[2 * 9];
	/* The header's size counts the one or two bytes that state it. */
	size_t head_size = varint_put(head, row->types_size + (row->types_size < 127 ? 1 : 2));

	payload->size = 0;
	buffer_put(payload, head, head_size);
	buffer_put(payload, row->types, row->types_size);
	buffer_put(payload, row->body, row->body_size);

	size_t local = payload->size;

	if (local > BTREE_MOST_LOCAL)
		local = LEAST_LOCAL + (payload->size - LEAST_LOCAL) % (PAGE - 4);
	if (local > BTREE_MOST_LOCAL)
		local = LEAST_LOCAL;
	head_size = varint_put(head, payload->size);
	head_size += varint_put(head + head_size, (uint64_t)rowid);

	uint8_t *cell = new_cell(tree, head_size + local + (local < payload->size ? 4 : 0));

	memcpy(cell, head, head_size);
	memcpy(cell + head_size, payload->data, local);
	if (local < payload->size)
		put_big_endian(
			cell + head_size + local, 4,
			add_overflow(tree->file, payload->data + local, payload->size - local));
}

/* A record may leave out the NULLs at its end, which saves 3% of a database. */
static inline size_t size_without_last_nulls(const struct record *row)
{
	size_t size = row->types_size;

	/* After a byte with its top bit set, a 0 is the end of a longer type. */
	while (size > 1 && !row->types[size - 1] && row->types[size - 2] < 0x80)
		size--;
	return size;
}

/* Opens the table for its first row, or refuses a slip that SQLite would read as wrong rows. */
static __attribute__((noinline)) bool accepts_unusual(struct btree *tree, int64_t rowid,
						      const struct record *row)
{
	if (row->column_count != tree->column_count)
		page_file_fail(tree->file, "a row of %zu columns does not fit %s, which has %zu",
			       row->column_count, tree->name, tree->column_count);
	else if (tree->leaf)
		page_file_fail(tree->file, "row %lld of %s does not follow row %lld",
			       (long long)rowid, tree->name, (long long)tree->last_rowid);
	else
		open_first_leaf(tree);
	return !tree->file->failed;
}

void btree_append_record(struct btree *tree, int64_t rowid, const struct record *row)
{
	size_t types_size = size_without_last_nulls(row);
	size_t payload_size = 1 + types_size + row->body_size;

	if (unlikely(!tree->leaf || rowid <= tree->last_rowid ||
		     row->column_count != tree->column_count) &&
	    !accepts_unusual(tree, rowid, row))
		return;
	if (unlikely(payload_size > 127)) {
		append_long_row(tree, rowid, row);
	} else {
		uint8_t key[9];
		size_t key_size = varint_put(key, (uint64_t)rowid);
		uint8_t *cell = new_cell(tree, 1 + key_size + payload_size);

		*cell++ = (uint8_t)payload_size;
		cell = mempcpy(cell, key, key_size);
		*cell++ = (uint8_t)(1 + types_size);
		cell = mempcpy(cell, row->types, types_size);
		memcpy(cell, row->body, row->body_size);
	}
	tree->last_rowid = rowid;
}

static inline void put_word_before(uint8_t *end, uint64_t value)
{
	uint64_t bytes = htobe64(value);

	memcpy(end - sizeof(bytes), &bytes, sizeof(bytes));
}

/*
 * Stores up to eight integers before *@at, and moves that down. Gives their types as the bytes of a
 * word, since the CPU would stall on reading back an array that it has just filled byte by byte.
 */
__attribute__((always_inline)) static inline uint64_t
put_values_before(uint8_t **at, const int64_t *integers, size_t count)
{
	uint64_t types = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < 8; i++) {
		if (i == count)
			break;

		int64_t value = integers[count - 1 - i];
		const struct integer_form *form = form_of(value);

		put_word_before(*at, (uint64_t)value);
		*at -= form->size;
		types |= (uint64_t)form->type << 8 * i;
	}
	return types;
}

/*
 * The cell is built in its place, from its end. Each store has a fixed size, and what it writes too
 * much lies below, in room that is still free.
 */
bool btree_try_integers(struct btree *tree, int64_t rowid, size_t nulls, const int64_t *integers,
			size_t count)
{
	const size_t most_size = LONGEST_CELL_HEAD + MOST_QUICK_COLUMNS + sizeof(int64_t) * count;

	if (unlikely(tree->content_start <
			     BTREE_LEAF_HEADER_SIZE + 2 * (tree->cell_count + 1) + most_size ||
		     rowid <= tree->last_rowid || rowid < 0 || rowid >> 56 ||
		     nulls + count > MIN(tree->column_count, MOST_QUICK_COLUMNS)))
		return false;
	while (count && integers[count - 1] == NO_VALUE)
		count--;

	uint8_t *end = tree->leaf + tree->content_start, *at = end;
	size_t early_count = count - MIN(count, 8);
	uint64_t late_types = put_values_before(&at, integers + early_count, count - early_count);
	uint64_t early_types = put_values_before(&at, integers, early_count);

	put_word_before(at, late_types);
	put_word_before(at - 8, early_types);
	at -= nulls + count;
	*--at = (uint8_t)(1 + nulls + count);

	size_t payload_size = (size_t)(end - at);

	if (unlikely(payload_size > 127 || !count))
		return false;
	*--at = rowid & 0x7f;
	for (int64_t rest = rowid >> 7; rest; rest >>= 7)
		*--at = (uint8_t)rest | 0x80;
	*--at = (uint8_t)payload_size;
	tree->content_start = (uint32_t)(at - tree->leaf);
	point_to_cell(tree);
	tree->last_rowid = rowid;
	return true;
}

/* Gives every page a parent, but for those of the top level, which it returns. */
static size_t close_levels(struct btree *tree)
{
	size_t level = 0;

	if (!tree->leaf)
		open_first_leaf(tree);
	close_leaf(tree);
	for (; level + 1 < BTREE_LEVELS && tree->levels[level + 1].count; level++)
		add_child(tree, level + 1, adopt(tree, level, tree->levels[level].count));
	return level;
}

uint32_t btree_finish(struct btree *tree)
{
	size_t top = close_levels(tree), count = tree->levels[top].count;
	uint32_t root =
		count == 1 ? tree->levels[top].items[0].number : adopt(tree, top, count).number;

	btree_free(tree);
	return root;
}

void btree_free(struct btree *tree)
{
	free(tree->leaf);
	for (size_t i = 0; tree->levels && i < BTREE_LEVELS; i++)
		free(tree->levels[i].items);
	free(tree->levels);
	*tree = (struct btree){ .file = tree->file };
}

struct file_header file_header_read(const uint8_t *bytes, size_t size)
{
	if (size < FILE_HEADER_SIZE || memcmp(bytes, FILE_MAGIC, sizeof(FILE_MAGIC)) != 0)
		return (struct file_header){ 0 };
	return (struct file_header){
		.is_database = true,
		.was_changed = load_u32(bytes + CHANGE_COUNTER_OFFSET, !HOST_BIG_ENDIAN) != 1,
		.application_id = load_u32(bytes + APPLICATION_ID_OFFSET, !HOST_BIG_ENDIAN),
		.user_version = load_u32(bytes + USER_VERSION_OFFSET, !HOST_BIG_ENDIAN),
	};
}

static void fill_file_header(uint8_t *page, uint32_t page_count, uint32_t application_id,
			     uint32_t user_version)
{
	static const uint8_t versions_and_fractions[] = { 1, 1, 0, 64, 32, 32 };
	const struct {
		size_t offset;
		uint32_t value;
	} words[] = {
		{ CHANGE_COUNTER_OFFSET, 1 },
		{ 28, page_count },
		{ 40, 1 }, /* schema cookie */
		{ 44, 4 }, /* schema format */
		{ 56, 1 }, /* UTF-8 */
		{ USER_VERSION_OFFSET, user_version },
		{ APPLICATION_ID_OFFSET, application_id },
		{ 92, 1 }, /* the change counter for which the page count holds */
		{ 96, SQLITE_VERSION_NUMBER },
	};

	memcpy(page, FILE_MAGIC, sizeof(FILE_MAGIC));
	put_big_endian(page + 16, 2, PAGE);
	memcpy(page + 18, versions_and_fractions, sizeof(versions_and_fractions));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		put_big_endian(page + words[i].offset, 4, words[i].value);
}

int page_file_finish(struct page_file *file, struct btree *schema, uint32_t application_id,
		     uint32_t user_version, struct error *err)
{
	size_t top = close_levels(schema);
	uint8_t page[PAGE] = { 0 };

	write_pending(file);
	if (file->failed) {
		*err = file->error;
		return -1;
	}
	if (write_behind_finish(&file->writer, err) < 0)
		return -1;
	/* The first page alone may be a parent of one child. */
	fill_file_header(page, file->page_count, application_id, user_version);
	fill_interior(page, FILE_HEADER_SIZE, schema->levels[top].items, schema->levels[top].count);
	if (lseek(file->writer.fd, 0, SEEK_SET) < 0)
		return error_errno(err, "cannot seek");
	return write_all(file->writer.fd, page, PAGE, err);
}

void page_file_free(struct page_file *file)
{
	struct error ignored;

	write_behind_finish(&file->writer, &ignored);
	buffer_free(&file->pending);
	buffer_free(&file->payload);
}
