/*
 * The timeline at a size that a page can hold. Each CPU's time is cut into bins, and every bin is
 * summed by the kind of holder. Single stretches are kept for as many bins as a budget allows,
 * those nearest to the worst cases first.
 */
#pragma once

#include "base/containers/array.h"
#include "html/dataset.h"

/* An anchor is a worst case, around which the timeline keeps its detail. */
struct timeline_anchor {
	int64_t cpu, start, end;
};

/* Set all members, the most important anchors first. */
struct timeline_request {
	int64_t from, to;
	ARRAY(struct timeline_anchor) anchors;
	int64_t most_stretches;
};

/* This names the tables that timeline_put() reads. */
#define TIMELINE_NEEDS "SELECT * FROM timeline_facts, _loaded_blocks, sources, tasks"

/* Puts the datasets grid, bins, detail and holders. */
int timeline_put(struct datasets *out, sqlite3 *db, const struct timeline_request *request,
		 struct error *err);
