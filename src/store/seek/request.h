/*
 * A request is what one mention of a seeking table asks of it: some columns, some comparisons, and
 * perhaps an order. SQLite settles it when it plans the statement, and then supplies a value for
 * each comparison at every probe. In a join, there is a probe for each row of the outer loop.
 *
 * SQLite checks each comparison again on the rows that it gets. So a probe may give too many rows,
 * and whatever is doubtful, such as a number compared with a text, is simply not used.
 */
#pragma once

#include "store/seek/bounds.h"
#include "store/seek/relation.h"

/* A set of terms is a uint32_t, with bit N for term N. */
#define MOST_TERMS 32
#define NO_ORDER (-1)

/* The letters are those of a request's text, which EXPLAIN QUERY PLAN shows. */
enum comparison {
	COMPARE_EQUAL = '=',
	COMPARE_IS = 'I',
	COMPARE_NOCASE = 'N', /* equal but for case */
	COMPARE_BELOW = '<',
	COMPARE_AT_MOST = 'L',
	COMPARE_ABOVE = '>',
	COMPARE_AT_LEAST = 'G',
};

struct term {
	int column;
	enum comparison comparison;
};

struct request {
	uint64_t columns; /* as SQLite's colUsed */
	int order;	  /* ROW_COLUMN, a column of time, or NO_ORDER */
	bool is_falling;
	bool ties_fall; /* Rows of equal time come in the falling order of their rowids. */
	struct term terms[MOST_TERMS];
	int term_count;
	uint32_t joined_keys; /* the keys that are not literals, and so are likely to vary */
};

/* This is xBestIndex. It chooses the request, and puts its text in choice->idxStr. */
void request_choose(const struct relation *relation, sqlite3_index_info *choice);
struct request request_parse(const char *text);

bool request_reads(const struct request *request, int column);
/* Whether the term is used as a range of integers. Otherwise it is a key. */
bool term_is_range(const struct relation *relation, struct term term);
/* Gives the integers that may satisfy a term which is a range. */
struct bounds term_bounds(struct term term, sqlite3_value *value);
/* Gives an operator that means the same with @value as a parameter, or NULL if none is sure to. */
const char *term_operator(const struct relation *relation, struct term term, sqlite3_value *value);
