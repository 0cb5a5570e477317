/* A search answers the probes of one request, and lasts for one run of a statement. */
#pragma once

#include "store/seek/request.h"

struct row_search;

/* Gives NULL after a failure. @relation and @request must outlive the search. */
struct row_search *search_open(const struct relation *relation, const struct request *request,
			       struct error *err);
/* Starts a probe, with a value for each term. Both give 1 on a row, 0 at the end, or -1. */
int search_probe(struct row_search *search, sqlite3_value **values, struct error *err);
int search_next(struct row_search *search, struct error *err);
/*
 * Closes the cursors of a search that stands on a row, and search_next() will give that row again.
 * Gives false, and does nothing, if the rows come from memory.
 */
bool search_park(struct row_search *search);
/*
 * Frees the statements of a search that is parked or has no more rows, until it next needs them.
 * One that has had a second probe keeps them, since a join would prepare them for each of its rows.
 */
void search_shelve(struct row_search *search);
/* These read the row that the search stands on. */
void search_give(const struct row_search *search, int column, sqlite3_context *context);
int64_t search_integer(const struct row_search *search, int column);
void search_close(struct row_search *search);
