#include "store/seek/row_index.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A node has 8 children. */
#define LEVEL_BITS 3

static uint64_t mix(uint64_t hash, uint64_t more)
{
	hash = (hash ^ more) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

static uint64_t hash_number(sqlite3_value *value)
{
	if (sqlite3_value_type(value) == SQLITE_INTEGER)
		return (uint64_t)sqlite3_value_int64(value);

	double real = sqlite3_value_double(value);

	return real == floor(real) && fabs(real) < 0x1p63 ? (uint64_t)(int64_t)real
							  : (uint64_t)NO_VALUE;
}

/* Values that are equal under any affinity, or but for case, have the same hash. */
static uint64_t hash_value(sqlite3_value *value)
{
	int type = sqlite3_value_type(value);

	if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
		return hash_number(value);

	const uint8_t *bytes = sqlite3_value_blob(value);
	int size = sqlite3_value_bytes(value);
	uint64_t hash = (uint64_t)NO_VALUE + (uint64_t)type;

	for (int i = 0; i < size; i++)
		hash = mix(hash, bytes[i] | ('a' - 'A'));
	/* Digits, signs, the point and white space all come before the letters. */
	if (type == SQLITE_TEXT && size && bytes[0] <= '9') {
		sqlite3_value *copy = allocated(sqlite3_value_dup(value));

		if (sqlite3_value_numeric_type(copy) != SQLITE_TEXT)
			hash = hash_number(copy);
		sqlite3_value_free(copy);
	}
	return hash;
}

void row_index_add(struct row_index *index, sqlite3_stmt *rows)
{
	uint64_t hash = 0;

	for (int i = 0; i < index->shape.key_count; i++)
		hash = mix(hash, hash_value(sqlite3_column_value(rows, index->shape.keys[i])));
	packed_append(&index->key_of_row, intern(&index->hashes, &hash, sizeof(hash))->id - 1);
	row_store_append(&index->store, rows);
}

/* This is a counting sort, which keeps the order of the rows of one key. */
static void list_by_key(struct row_index *index)
{
	size_t count = index->store.count;
	uint32_t *starts = index->key_starts = allocate(index->hashes.count + 1, sizeof(*starts));

	index->list = allocate(count + 1, sizeof(*index->list));
	for (size_t row = 0; row < count; row++)
		starts[packed_get(&index->key_of_row, row)]++;
	for (size_t key = 1; key <= index->hashes.count; key++)
		starts[key] += starts[key - 1];
	for (size_t row = count; row--;)
		index->list[--starts[packed_get(&index->key_of_row, row)]] = (uint32_t)row;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row_index *index = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int64_t of_a = row_store_integer(&index->store, a, index->shape.order);
	int64_t of_b = row_store_integer(&index->store, b, index->shape.order);

	if (of_a != of_b)
		return (of_a < of_b) != index->shape.is_falling ? -1 : 1;
	return (a < b) != index->shape.ties_fall ? -1 : 1;
}

/* A NULL matches no bounds. Only SQLite can tell what a real or a text matches. */
static inline struct bounds bounds_of_node(const struct row_index *index, int level, size_t node,
					   int ranged)
{
	if (level)
		return index
			->levels[level][node * (size_t)index->shape.ranged_count + (size_t)ranged];

	int column = index->shape.ranged[ranged];
	int type = row_store_type(&index->store, index->list[node], column);
	int64_t value = row_store_integer(&index->store, index->list[node], column);

	if (likely(type == SQLITE_INTEGER))
		return (struct bounds){ value, value };
	return type == SQLITE_NULL ? NO_INTEGERS : ALL_INTEGERS;
}

/* Adds a level above the @count nodes of the top one, and gives the number of its own nodes. */
static size_t add_level(struct row_index *index, size_t count)
{
	size_t width = (size_t)index->shape.ranged_count, parents = ((count - 1) >> LEVEL_BITS) + 1;
	struct bounds *level = allocate(parents * width, sizeof(*level));

	for (size_t i = 0; i < parents * width; i++)
		level[i] = NO_INTEGERS;
	for (size_t node = 0; node < count; node++) {
		struct bounds *parent = &level[(node >> LEVEL_BITS) * width];

		for (int i = 0; i < index->shape.ranged_count; i++)
			parent[i] = bounds_around(parent[i],
						  bounds_of_node(index, index->top_level, node, i));
	}
	index->levels[++index->top_level] = level;
	return parents;
}

void row_index_finish(struct row_index *index)
{
	list_by_key(index);
	packed_free(&index->key_of_row);
	for (size_t key = 0; index->shape.order != NO_ORDER && key < index->hashes.count; key++)
		qsort_r(index->list + index->key_starts[key],
			index->key_starts[key + 1] - index->key_starts[key], sizeof(*index->list),
			compare_rows, index);
	for (size_t count = index->store.count; index->shape.ranged_count && count > 1;)
		count = add_level(index, count);
}

void row_index_probe(struct row_index *index, sqlite3_value *const *keys,
		     const struct bounds *wanted)
{
	uint64_t hash = 0;

	for (int i = 0; i < index->shape.key_count; i++)
		hash = mix(hash, hash_value(keys[i]));
	for (int i = 0; i < index->shape.ranged_count; i++)
		index->wanted[i] = wanted[i];

	const struct interned *key = intern_find(&index->hashes, &hash, sizeof(hash));

	index->place = key ? index->key_starts[key->id - 1] : 0;
	index->end = key ? index->key_starts[key->id] : 0;
	index->level = index->top_level;
}

static inline bool may_match(const struct row_index *index, int level, size_t node)
{
	for (int i = 0; i < index->shape.ranged_count; i++)
		if (!bounds_reach(bounds_of_node(index, level, node, i), index->wanted[i]))
			return false;
	return true;
}

bool row_index_next(struct row_index *index)
{
	while (index->place < index->end) {
		int level = index->level;
		uint64_t node = (uint64_t)index->place >> (level * LEVEL_BITS);
		bool matches = may_match(index, level, (size_t)node);

		if (matches && level) {
			index->level--;
			continue;
		}
		index->place = size_within((node + 1) << (level * LEVEL_BITS), index->end);
		/* After a node's last child, go on with that node's neighbour. */
		if (level < index->top_level && (node + 1) % (1 << LEVEL_BITS) == 0)
			index->level++;
		if (matches) {
			index->row = index->list[node];
			return true;
		}
	}
	return false;
}

void row_index_free(struct row_index *index)
{
	for (int level = 1; level <= index->top_level; level++)
		free(index->levels[level]);
	free(index->list);
	free(index->key_starts);
	packed_free(&index->key_of_row);
	intern_free(&index->hashes);
	row_store_free(&index->store);
	memset(index, 0, sizeof(*index));
}
