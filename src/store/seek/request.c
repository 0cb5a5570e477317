#include "store/seek/request.h"

#include <math.h>
#include <stdlib.h>

/* Before 3.38, SQLite does not tell an IN from an equality, or a literal from a joined column. */
#define TELLING_VERSION 3038000

static bool is_list(sqlite3_index_info *choice, int offer)
{
#if SQLITE_VERSION_NUMBER >= TELLING_VERSION
	if (sqlite3_libversion_number() >= TELLING_VERSION)
		return sqlite3_vtab_in(choice, offer, -1);
#endif
	(void)choice, (void)offer;
	return false;
}

static bool is_literal(sqlite3_index_info *choice, int offer)
{
#if SQLITE_VERSION_NUMBER >= TELLING_VERSION
	sqlite3_value *value;

	if (sqlite3_libversion_number() >= TELLING_VERSION)
		return sqlite3_vtab_rhs_value(choice, offer, &value) == SQLITE_OK;
#endif
	(void)choice, (void)offer;
	return false;
}

static int column_of(const struct relation *relation, int declared)
{
	int column = relation_column_at(relation, declared);

	return column == relation->id_column ? ROW_COLUMN : column;
}

static bool locates_rows(const struct relation *relation, int column)
{
	return column == ROW_COLUMN || relation->columns.items[column].is_time;
}

static bool bounds_below(struct term term)
{
	return term.comparison == COMPARE_EQUAL || term.comparison == COMPARE_ABOVE ||
	       term.comparison == COMPARE_AT_LEAST;
}

static bool bounds_above(struct term term)
{
	return term.comparison == COMPARE_EQUAL || term.comparison == COMPARE_BELOW ||
	       term.comparison == COMPARE_AT_MOST;
}

bool term_is_range(const struct relation *relation, struct term term)
{
	if (term.comparison == COMPARE_EQUAL)
		return locates_rows(relation, term.column);
	return bounds_below(term) || bounds_above(term);
}

/* Gives false if the constraint is of no use. */
static bool read_offer(const struct relation *relation, sqlite3_index_info *choice, int offer,
		       struct term *term)
{
	static const enum comparison comparisons[UINT8_MAX + 1] = {
		[SQLITE_INDEX_CONSTRAINT_EQ] = COMPARE_EQUAL,
		[SQLITE_INDEX_CONSTRAINT_IS] = COMPARE_IS,
		[SQLITE_INDEX_CONSTRAINT_LT] = COMPARE_BELOW,
		[SQLITE_INDEX_CONSTRAINT_LE] = COMPARE_AT_MOST,
		[SQLITE_INDEX_CONSTRAINT_GT] = COMPARE_ABOVE,
		[SQLITE_INDEX_CONSTRAINT_GE] = COMPARE_AT_LEAST,
	};
	const struct sqlite3_index_constraint *constraint = &choice->aConstraint[offer];

	if (!constraint->usable || !comparisons[constraint->op] ||
	    (constraint->iColumn < 0 && !relation_has_rowids(relation)))
		return false;
	*term = (struct term){ column_of(relation, constraint->iColumn),
			       comparisons[constraint->op] };
	if (relation_prints(relation, term->column))
		return false;
	/* A list takes a probe for each of its values, which would also shuffle the rows. */
	if (is_list(choice, offer) && !locates_rows(relation, term->column))
		return false;

	const char *collation = sqlite3_vtab_collation(choice, offer);

	if (!sqlite3_stricmp(collation, "NOCASE") && term->comparison == COMPARE_EQUAL) {
		term->comparison = COMPARE_NOCASE;
		return true;
	}
	return !sqlite3_stricmp(collation, "BINARY") &&
	       (relation->columns.items[term->column].is_integer ||
		!term_is_range(relation, *term));
}

static bool excludes_null(const struct relation *relation, const struct request *request,
			  int column)
{
	for (int i = 0; i < request->term_count; i++)
		if (request->terms[i].column == column &&
		    term_is_range(relation, request->terms[i]))
			return true;
	return relation->columns.items[column].is_never_null;
}

/* The orders on offer are by rowid, and by one time and then by rowid. */
static void choose_order(const struct relation *relation, sqlite3_index_info *choice,
			 struct request *request)
{
	const struct sqlite3_index_orderby *keys = choice->aOrderBy;

	if (!choice->nOrderBy)
		return;

	int column = column_of(relation, keys[0].iColumn);
	bool has_ties = column != ROW_COLUMN && choice->nOrderBy > 1;

	if ((has_ties || column == ROW_COLUMN) && !relation_has_rowids(relation))
		return;
	if (!locates_rows(relation, column) || !excludes_null(relation, request, column) ||
	    (has_ties && column_of(relation, keys[1].iColumn) != ROW_COLUMN))
		return;
	request->order = column;
	request->is_falling = keys[0].desc;
	request->ties_fall = has_ties && keys[1].desc;
	choice->orderByConsumed = true;
}

/*
 * The estimates are not forecasts. They are ranks, which lead the planner to a sound order of loops
 * whatever the data.
 *
 *   - A window that comes from an outer loop costs less than SQLite's own automatic index. That
 *     index would use only the CPU of an overlap join, and the join would be quadratic.
 *   - A key that comes from an outer loop costs more than such an index, which can spill to disk.
 *   - Any other term helps a little, but less than half, or an OR would be run as two scans.
 */
#define LEAST_SCAN_COST 1e5
#define JOINED_WINDOW_COST 8
#define JOINED_KEY_COST 1000
#define JOINED_ROWS 1000
#define LITERAL_WINDOW_SHARE 0.01
#define TERM_SHARE 0.6

struct selectivity {
	bool has_low, has_high; /* on times or rowids */
	bool has_joined_bound, has_joined_key, has_rowid;
};

static void note_term(const struct relation *relation, struct term term, bool is_joined,
		      struct selectivity *found)
{
	if (!term_is_range(relation, term)) {
		found->has_joined_key |= is_joined;
	} else if (locates_rows(relation, term.column)) {
		found->has_low |= bounds_below(term);
		found->has_high |= bounds_above(term);
		found->has_joined_bound |= is_joined;
		found->has_rowid |= term.column == ROW_COLUMN && term.comparison == COMPARE_EQUAL;
	}
}

static void estimate(const struct relation *relation, struct selectivity found, int term_count,
		     sqlite3_index_info *choice)
{
	bool has_window = found.has_low && found.has_high;
	double cost = MAX((double)relation->rough_count, LEAST_SCAN_COST), rows = cost;

	if (found.has_rowid) {
		cost = rows = 1;
	} else if (has_window && found.has_joined_bound) {
		cost = JOINED_WINDOW_COST;
		rows = JOINED_ROWS;
		term_count -= 2;
	} else if (found.has_joined_key) {
		cost = JOINED_KEY_COST;
		rows = JOINED_ROWS;
		term_count--;
	} else if (has_window) {
		cost = rows *= LITERAL_WINDOW_SHARE;
	}

	double share = pow(TERM_SHARE, MAX(term_count, 0));

	choice->estimatedCost = MAX(cost * share, 1.0);
	choice->estimatedRows = (sqlite3_int64)MAX(rows * share, 1.0);
}

static char *format_request(const struct request *request)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	buffer_printf(&text, "%llx %x %d %d %d", (unsigned long long)request->columns,
		      request->joined_keys, request->order, request->is_falling,
		      request->ties_fall);
	for (int i = 0; i < request->term_count; i++)
		buffer_printf(&text, " %d%c", request->terms[i].column,
			      (char)request->terms[i].comparison);
	return allocated(sqlite3_mprintf("%s", buffer_text(&text)));
}

struct request request_parse(const char *text)
{
	char *at;
	struct request request = { .columns = strtoull(text, &at, 16) };

	request.joined_keys = (uint32_t)strtoul(at, &at, 16);
	request.order = (int)strtol(at, &at, 10);
	request.is_falling = strtol(at, &at, 10);
	request.ties_fall = strtol(at, &at, 10);
	for (struct term *term = request.terms; *at; term++, request.term_count++) {
		term->column = (int)strtol(at, &at, 10);
		term->comparison = (enum comparison)at[0];
		at++;
	}
	return request;
}

void request_choose(const struct relation *relation, sqlite3_index_info *choice)
{
	struct request request = { .columns = choice->colUsed, .order = NO_ORDER };
	struct selectivity found = { 0 };

	for (int i = 0; i < choice->nConstraint && request.term_count < MOST_TERMS; i++) {
		struct term *term = &request.terms[request.term_count];

		if (!read_offer(relation, choice, i, term))
			continue;

		bool is_joined = !is_literal(choice, i);

		note_term(relation, *term, is_joined, &found);
		if (is_joined && !term_is_range(relation, *term))
			request.joined_keys |= UINT32_C(1) << request.term_count;
		choice->aConstraintUsage[i].argvIndex = ++request.term_count;
	}
	for (int twin = (int)relation->columns.count - 1; twin < 63; twin++)
		if (choice->colUsed >> twin & 1)
			request.columns |= UINT64_C(1) << (relation_column_at(relation, twin) - 1);
	choose_order(relation, choice, &request);
	estimate(relation, found, request.term_count, choice);
	choice->idxStr = format_request(&request);
	choice->needToFreeIdxStr = true;
}

bool request_reads(const struct request *request, int column)
{
	for (int i = 0; i < request->term_count; i++)
		if (request->terms[i].column == column)
			return true;
	return column == ROW_COLUMN || column == request->order ||
	       request->columns >> MIN(column - 1, 63) & 1;
}

static int64_t clamp_to_integer(double number)
{
	return number >= 0x1p63 ? INT64_MAX : number <= -0x1p63 ? INT64_MIN : (int64_t)number;
}

/* Gives the nearest integers at or below @value and at or above it. A text is above them all. */
static struct bounds integers_around(sqlite3_value *value)
{
	/* Reading a text as a number changes the value, which is SQLite's. */
	sqlite3_value *copy = allocated(sqlite3_value_dup(value));
	int type = sqlite3_value_numeric_type(copy);
	struct bounds around = { INT64_MAX, INT64_MAX };

	if (type == SQLITE_INTEGER)
		around.low = around.high = sqlite3_value_int64(copy);
	else if (type == SQLITE_FLOAT)
		around = (struct bounds){ clamp_to_integer(floor(sqlite3_value_double(copy))),
					  clamp_to_integer(ceil(sqlite3_value_double(copy))) };
	sqlite3_value_free(copy);
	return around;
}

struct bounds term_bounds(struct term term, sqlite3_value *value)
{
	int type = sqlite3_value_type(value);
	struct bounds allowed;

	if (type == SQLITE_NULL)
		return NO_INTEGERS;
	if (type == SQLITE_INTEGER) {
		allowed.low = allowed.high = sqlite3_value_int64(value);
		allowed.low += term.comparison == COMPARE_ABOVE && allowed.low < INT64_MAX;
		allowed.high -= term.comparison == COMPARE_BELOW && allowed.high > INT64_MIN;
	} else {
		allowed = integers_around(value);
	}
	return (struct bounds){ bounds_below(term) ? allowed.low : INT64_MIN,
				bounds_above(term) ? allowed.high : INT64_MAX };
}

/*
 * A parameter has no affinity, while the expression that gave @value may have had one. That makes
 * no difference to an INTEGER column, nor between two texts.
 */
const char *term_operator(const struct relation *relation, struct term term, sqlite3_value *value)
{
	const struct relation_column *column = &relation->columns.items[term.column];

	if (!column->is_integer && !(column->is_text && sqlite3_value_type(value) == SQLITE_TEXT))
		return NULL;
	switch (term.comparison) {
	case COMPARE_EQUAL: /* With `=`, SQLite may turn a view's LEFT JOIN round. */
	case COMPARE_IS:
		return "IS";
	case COMPARE_BELOW:
		return "<";
	case COMPARE_AT_MOST:
		return "<=";
	case COMPARE_ABOVE:
		return ">";
	case COMPARE_AT_LEAST:
		return ">=";
	default:
		return NULL;
	}
}
