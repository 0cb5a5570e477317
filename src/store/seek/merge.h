/*
 * Runs one request on each part of a relation, and merges their rows. SQLite cannot do that for a
 * UNION ALL under an aggregate or a LEFT JOIN: it would copy all the rows first.
 *
 * With no order asked for, parts that share their rowids are merged by those, and others follow
 * one another. The functions are those of search.h.
 */
#pragma once

#include "store/seek/relation.h"

struct merged_search;

struct merged_search *merge_open(const struct relation *relation, const char *request,
				 struct error *err);
/* Whether it was opened for @request. */
bool merge_serves(const struct merged_search *merge, const char *request);
int merge_probe(struct merged_search *merge, sqlite3_value **values, struct error *err);
int merge_next(struct merged_search *merge, struct error *err);
int merge_give(struct merged_search *merge, int column, sqlite3_context *context,
	       struct error *err);
/* No other row of the relation has the same. */
int64_t merge_rowid(const struct merged_search *merge);
void merge_close(struct merged_search *merge);
