/*
 * A probe is answered in one of three ways.
 *
 *   streamed   The relation's query runs on each range of rowids that the zones give.
 *   sliced     An order by time is met by sorting one slice of time after another. The slices start
 *              thin and grow, so ORDER BY ... LIMIT 1 reads little, and a full sort is not slow.
 *   indexed    The rows come from an index in memory.
 *
 * Nobody knows in advance how many probes will come, so a search starts with the first two ways,
 * and counts the rows that they read. It builds an index once they have read their part of the
 * table about twice over, and that work is a fair share of what the index will take. A term whose
 * value has never changed is applied while the index is built. Take
 *
 *   FROM waits AS w JOIN timeline AS t
 *     ON t.class = 'irq' AND t.cpu = w.cpu AND t.start_ns < w.end_ns AND t.end_ns > w.start_ns
 *
 * Ten waits read some twenty blocks of the timeline. A million waits soon lead to an index of the
 * irqs alone, with the CPU as its key and the two times as its ranges.
 */
#include "store/seek/search.h"

#include <stdlib.h>
#include <string.h>

#include "store/seek/row_index.h"
#include "store/seek/zones.h"

#define WORK_SHARE_BEFORE_INDEX 0.0625
#define REREADING_BEFORE_INDEX 1.9
/* Starting a probe takes about as long as reading this many rows. */
#define PROBE_WORK 200
#define FIRST_SLICE_ROWS 512
#define SLICE_GROWTH 4
#define LARGE_SLICE_ROWS 16384

/* These are the parameters of the statement that reads the relation. */
enum {
	PARAMETER_FIRST_ROWID = 1,
	PARAMETER_LAST_ROWID,
	PARAMETER_SLICE_START,
	PARAMETER_SLICE_END,
	PARAMETER_FIRST_TERM
};

enum way {
	WAY_STREAMED,
	WAY_SLICED,
	WAY_INDEXED
};

struct row_search {
	const struct relation *relation;
	const struct request *request;
	int *places; /* By the relation's column, this is the statement's, or -1. */
	struct zones zones;

	sqlite3_stmt *rows;
	uint32_t applied; /* the terms that `rows` applies */
	enum way way;	  /* `rows` was prepared for it. */
	size_t ranges_begun;
	bool is_in_range;
	struct bounds range; /* the rowids that `rows` is to read */

	bool is_probed_again;
	sqlite3_value **first_values;
	uint32_t varying;      /* the terms that have had a second value, or are likely to */
	double work;	       /* the rows that were read for want of an index */
	struct bounds reached; /* the rowids among which they were */

	struct row_index *index; /* It holds a slice, or all that any probe could want. */
	bool has_whole_index;

	struct bounds times, rowids; /* The probe's terms allow these. */
	struct bounds unsliced;
	double slice_length;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): @i is a name that is declared. */
#define FOR_EACH_TERM(i, search) for (int i = 0; i < (search)->request->term_count; i++)

static bool has_term(uint32_t terms, int term)
{
	return terms >> term & 1;
}

struct row_search *search_open(const struct relation *relation, const struct request *request,
			       struct error *err)
{
	struct row_search *search = allocate(1, sizeof(*search));
	int place = 0;

	search->relation = relation;
	search->reached = NO_INTEGERS;
	search->request = request;
	search->first_values = allocate((size_t)request->term_count, sizeof(sqlite3_value *));
	search->varying = search->request->joined_keys;
	search->places = allocate(relation->columns.count, sizeof(*search->places));
	for (int i = 0; i < (int)relation->columns.count; i++)
		search->places[i] = request_reads(search->request, i) ? place++ : -1;
	if (zones_open(&search->zones, relation, err) == 0)
		return search;
	search_close(search);
	return NULL;
}

static const char *name_of(const struct row_search *search, int column)
{
	return search->relation->columns.items[column].name;
}

static bool streams_backwards(const struct row_search *search)
{
	return search->way == WAY_STREAMED && search->request->is_falling;
}

static int prepare_rows(struct row_search *search, sqlite3_value **values, struct error *err)
{
	const struct relation *relation = search->relation;
	SCOPED(buffer_free) struct buffer sql = { 0 };

	for (int i = 0; i < (int)relation->columns.count; i++)
		if (search->places[i] >= 0)
			sql_put(&sql, "%s\"%w\"", i ? ", " : "SELECT ", name_of(search, i));
	buffer_put_text(&sql, " FROM (");
	relation_put_query(relation, &sql);
	sql_put(&sql, "\n) WHERE \"" ROW_COLUMN_NAME "\" BETWEEN ?%d AND ?%d",
		PARAMETER_FIRST_ROWID, PARAMETER_LAST_ROWID);
	if (search->way == WAY_SLICED)
		sql_put(&sql, " AND \"%w\" BETWEEN ?%d AND ?%d",
			name_of(search, search->request->order), PARAMETER_SLICE_START,
			PARAMETER_SLICE_END);
	FOR_EACH_TERM(i, search) {
		struct term term = search->request->terms[i];

		/* The ranges of rowids obey such a term already. */
		if (has_term(search->applied, i) &&
		    (term.column != ROW_COLUMN || !term_is_range(relation, term)))
			sql_put(&sql, " AND \"%w\" %s ?%d", name_of(search, term.column),
				term_operator(relation, term, values[i]), PARAMETER_FIRST_TERM + i);
	}
	sqlite3_finalize(search->rows);
	search->rows = sql_prepare(relation->db, err, "%s ORDER BY 1%s", buffer_text(&sql),
				   streams_backwards(search) ? " DESC" : "");
	return search->rows ? 0 : -1;
}

/* Makes `rows` ready for @way, with as many of @terms as it can apply. */
static int bind_terms(struct row_search *search, enum way way, uint32_t terms,
		      sqlite3_value **values, struct error *err)
{
	FOR_EACH_TERM(i, search)
		if (!term_operator(search->relation, search->request->terms[i], values[i]))
			terms &= ~(UINT32_C(1) << i);
	if (!search->rows || search->way != way || search->applied != terms) {
		search->way = way;
		search->applied = terms;
		if (prepare_rows(search, values, err) < 0)
			return -1;
	}
	sqlite3_reset(search->rows);
	FOR_EACH_TERM(i, search)
		if (has_term(terms, i) &&
		    PARAMETER_FIRST_TERM + i <= sqlite3_bind_parameter_count(search->rows))
			sqlite3_bind_value(search->rows, PARAMETER_FIRST_TERM + i, values[i]);
	return 0;
}

/* Gives what @terms allow of @column. */
static struct bounds bounds_of(const struct row_search *search, int column, uint32_t terms,
			       sqlite3_value **values)
{
	struct bounds allowed = ALL_INTEGERS;

	FOR_EACH_TERM(i, search) {
		struct term term = search->request->terms[i];

		if (has_term(terms, i) && term.column == column &&
		    term_is_range(search->relation, term))
			allowed = bounds_within(allowed, term_bounds(term, values[i]));
	}
	return allowed;
}

static int find_ranges(struct row_search *search, struct bounds times, struct error *err)
{
	search->ranges_begun = 0;
	search->is_in_range = false;
	return zones_find(&search->zones, times, search->rowids, err);
}

/* Finds where the rows may be that @terms allow. */
static int locate(struct row_search *search, uint32_t terms, sqlite3_value **values,
		  struct error *err)
{
	search->rowids = bounds_of(search, ROW_COLUMN, terms, values);
	search->times = ALL_INTEGERS;
	FOR_EACH_TERM(i, search) {
		int column = search->request->terms[i].column;

		if (search->relation->columns.items[column].is_time)
			search->times = bounds_within(search->times,
						      bounds_of(search, column, terms, values));
	}
	return find_ranges(search, search->times, err);
}

/* Counts the ranges that the zones last found as read. */
static void count_work(struct row_search *search)
{
	search->work += search->zones.rough_count;
	for (size_t i = 0; i < search->zones.ranges.count; i++)
		search->reached = bounds_around(search->reached, search->zones.ranges.items[i]);
}

static void bind_range(struct row_search *search)
{
	sqlite3_reset(search->rows);
	sqlite3_bind_int64(search->rows, PARAMETER_FIRST_ROWID, search->range.low);
	sqlite3_bind_int64(search->rows, PARAMETER_LAST_ROWID, search->range.high);
}

/* Steps `rows` through the ranges that the zones last found. */
static int step_ranges(struct row_search *search, struct error *err)
{
	size_t count = search->zones.ranges.count;

	for (;;) {
		int status = search->is_in_range ? sql_step(search->rows, err) : 0;

		if (status || search->ranges_begun == count)
			return status;

		size_t next = search->ranges_begun++;

		search->range = search->zones.ranges
					.items[streams_backwards(search) ? count - 1 - next : next];
		bind_range(search);
		search->is_in_range = true;
	}
}

/* Whether the rowids are in the order that was asked for, if read from the right end. */
static bool is_stored_in_order(const struct row_search *search)
{
	const struct request *request = search->request;

	return request->order == NO_ORDER || request->order == ROW_COLUMN ||
	       (search->zones.in_order && request->is_falling == request->ties_fall);
}

/* An index is large, and most searches never have one. */
static struct row_index *empty_index(struct row_search *search)
{
	search->index = search->index ?: allocate(1, sizeof(*search->index));
	row_index_free(search->index);
	return search->index;
}

/* Fills the index with the rows in the ranges. It will be probed by the terms in @probed. */
static int fill_index(struct row_search *search, uint32_t probed, struct error *err)
{
	const struct request *request = search->request;
	struct index_shape *shape = &empty_index(search)->shape;
	int status;

	shape->order = is_stored_in_order(search) && !request->is_falling
			       ? NO_ORDER
			       : search->places[request->order];
	shape->is_falling = request->is_falling;
	shape->ties_fall = request->ties_fall;
	FOR_EACH_TERM(i, search) {
		int place = search->places[request->terms[i].column];

		if (has_term(probed, i) && term_is_range(search->relation, request->terms[i]))
			shape->ranged[shape->ranged_count++] = place;
		else if (has_term(probed, i))
			shape->keys[shape->key_count++] = place;
	}
	while ((status = step_ranges(search, err)) > 0) {
		if (search->index->store.count == MOST_INDEXED_ROWS)
			return error_set(err, "too many rows to join or sort; narrow the time");
		row_index_add(search->index, search->rows);
	}
	row_index_finish(search->index);
	return status;
}

static void probe_index(struct row_search *search, sqlite3_value **values)
{
	sqlite3_value *keys[MOST_TERMS], **key = keys;
	struct bounds wanted[MOST_TERMS], *bounds = wanted;

	FOR_EACH_TERM(i, search) {
		struct term term = search->request->terms[i];

		if (has_term(search->applied, i))
			continue;
		if (term_is_range(search->relation, term))
			*bounds++ = term_bounds(term, values[i]);
		else
			*key++ = values[i];
	}
	row_index_probe(search->index, keys, wanted);
}

static void start_slices(struct row_search *search, sqlite3_value **values)
{
	struct bounds stored = search->zones.times;
	double rows = MAX(search->zones.rough_count, 1.0);

	search->unsliced = bounds_within(
		stored, bounds_of(search, search->request->order, UINT32_MAX, values));
	/* If the zones know nothing of times, each slice would read every row, so there is one. */
	search->slice_length = (double)stored.high - (double)stored.low + 1;
	if (stored.low > INT64_MIN)
		search->slice_length = MAX(search->slice_length * FIRST_SLICE_ROWS / rows, 1.0);
	empty_index(search);
}

/* Takes the next slice from the start of the time that is left, or from its end. */
static struct bounds cut_slice(struct row_search *search)
{
	struct bounds *rest = &search->unsliced, slice = *rest;
	uint64_t left = (uint64_t)rest->high - (uint64_t)rest->low;

	if (search->slice_length >= (double)left) {
		*rest = NO_INTEGERS;
	} else if (search->request->is_falling) {
		slice.low = (int64_t)((uint64_t)rest->high - (uint64_t)search->slice_length);
		rest->high = slice.low - 1;
	} else {
		slice.high = (int64_t)((uint64_t)rest->low + (uint64_t)search->slice_length);
		rest->low = slice.high + 1;
	}
	return slice;
}

static int read_slice(struct row_search *search, struct error *err)
{
	struct bounds slice = cut_slice(search);

	sqlite3_reset(search->rows);
	sqlite3_bind_int64(search->rows, PARAMETER_SLICE_START, slice.low);
	sqlite3_bind_int64(search->rows, PARAMETER_SLICE_END, slice.high);
	if (find_ranges(search, bounds_within(search->times, slice), err) < 0 ||
	    fill_index(search, 0, err) < 0)
		return -1;
	count_work(search);
	if (search->index->store.count < LARGE_SLICE_ROWS)
		search->slice_length *= SLICE_GROWTH;
	row_index_probe(search->index, NULL, NULL);
	return 0;
}

static bool are_same(sqlite3_value *a, sqlite3_value *b)
{
	int type = sqlite3_value_type(a);

	if (type != sqlite3_value_type(b))
		return false;
	if (type == SQLITE_INTEGER)
		return sqlite3_value_int64(a) == sqlite3_value_int64(b);
	if (type == SQLITE_FLOAT)
		return sqlite3_value_double(a) == sqlite3_value_double(b);

	const void *of_a = sqlite3_value_blob(a), *of_b = sqlite3_value_blob(b);
	int size = sqlite3_value_bytes(a);

	return size == sqlite3_value_bytes(b) && (!size || !memcmp(of_a, of_b, (size_t)size));
}

/* An index that relied on a term's first value is void once there is a second. */
static void note_values(struct row_search *search, sqlite3_value **values)
{
	FOR_EACH_TERM(i, search) {
		if (!search->first_values[i]) {
			search->first_values[i] = allocated(sqlite3_value_dup(values[i]));
		} else if (!has_term(search->varying, i) &&
			   !are_same(search->first_values[i], values[i])) {
			search->varying |= UINT32_C(1) << i;
			search->has_whole_index = false;
		}
	}
}

/* The stored table is its own index for probes that differ only in their rowids. */
static bool may_gain_by_index(const struct row_search *search)
{
	uint32_t of_rowids = 0;

	FOR_EACH_TERM(i, search) {
		struct term term = search->request->terms[i];

		if (term.column != ROW_COLUMN || !term_is_range(search->relation, term))
			continue;
		if (term.comparison == COMPARE_EQUAL)
			return false;
		of_rowids |= UINT32_C(1) << i;
	}
	return !of_rowids || search->varying & ~of_rowids;
}

/* Gives 1 if it has built the index, 0 if that is not yet worth it, or -1. */
static int build_index_if_due(struct row_search *search, sqlite3_value **values, struct error *err)
{
	double reached = zones_rough_count(&search->zones, search->reached);

	if (search->work < reached * REREADING_BEFORE_INDEX || !may_gain_by_index(search))
		return 0;
	if (locate(search, ~search->varying, values, err) < 0)
		return -1;
	if (search->work < search->zones.rough_count * WORK_SHARE_BEFORE_INDEX)
		return locate(search, UINT32_MAX, values, err);
	search->has_whole_index = true;
	if (bind_terms(search, WAY_INDEXED, ~search->varying, values, err) < 0 ||
	    fill_index(search, ~search->applied, err) < 0)
		return -1;
	return 1;
}

/* Starts a probe that is streamed or sliced, unless it builds the index. */
static int start_reading(struct row_search *search, sqlite3_value **values, struct error *err)
{
	enum way way = is_stored_in_order(search) ? WAY_STREAMED : WAY_SLICED;
	bool is_first = !search->work;

	if (locate(search, UINT32_MAX, values, err) < 0)
		return -1;
	search->work += PROBE_WORK;
	if (way == WAY_STREAMED)
		count_work(search);

	int status = is_first ? 0 : build_index_if_due(search, values, err);

	if (status)
		return status;
	if (way == WAY_SLICED)
		start_slices(search, values);
	return bind_terms(search, way, UINT32_MAX, values, err);
}

int search_probe(struct row_search *search, sqlite3_value **values, struct error *err)
{
	FOR_EACH_TERM(i, search)
		if (sqlite3_value_type(values[i]) == SQLITE_NULL &&
		    search->request->terms[i].comparison != COMPARE_IS)
			return 0;
	search->is_probed_again = search->work > 0;
	note_values(search, values);
	if (!search->has_whole_index && start_reading(search, values, err) < 0)
		return -1;
	if (search->has_whole_index)
		probe_index(search, values);
	return search_next(search, err);
}

int search_next(struct row_search *search, struct error *err)
{
	/* It was shelved, and so is still in its first probe. */
	if (unlikely(!search->rows)) {
		if (bind_terms(search, WAY_STREAMED, UINT32_MAX, search->first_values, err) < 0)
			return -1;
		bind_range(search);
	}
	if (search->way == WAY_STREAMED)
		return step_ranges(search, err);
	while (!row_index_next(search->index)) {
		if (search->way == WAY_INDEXED || bounds_are_empty(search->unsliced))
			return 0;
		if (read_slice(search, err) < 0)
			return -1;
	}
	return 1;
}

bool search_park(struct row_search *search)
{
	if (search->way != WAY_STREAMED)
		return false;

	int64_t rowid = search_integer(search, ROW_COLUMN);

	if (streams_backwards(search))
		search->range.high = rowid;
	else
		search->range.low = rowid;
	bind_range(search);
	return true;
}

void search_shelve(struct row_search *search)
{
	if (search->way != WAY_STREAMED || search->is_probed_again)
		return;
	sqlite3_finalize(search->rows);
	search->rows = NULL;
	zones_shelve(&search->zones);
}

void search_give(const struct row_search *search, int column, sqlite3_context *context)
{
	int place = search->places[column];

	if (place < 0)
		return;
	if (search->way == WAY_STREAMED)
		sqlite3_result_value(context, sqlite3_column_value(search->rows, place));
	else
		row_store_give(&search->index->store, search->index->row, place, context);
}

int64_t search_integer(const struct row_search *search, int column)
{
	int place = search->places[column];

	return search->way == WAY_STREAMED
		       ? sqlite3_column_int64(search->rows, place)
		       : row_store_integer(&search->index->store, search->index->row, place);
}

void search_close(struct row_search *search)
{
	FOR_EACH_TERM(i, search)
		sqlite3_value_free(search->first_values[i]);
	sqlite3_finalize(search->rows);
	if (search->index)
		row_index_free(search->index);
	free(search->index);
	free(search->first_values);
	zones_free(&search->zones);
	free(search->places);
	free(search);
}
