/*
 * The timeline at a size that a page can hold. Each CPU's time is cut into bins, and every bin is
 * summed by the kind of holder. Single stretches are kept as far as a budget allows: first at
 * the places that the page links to, and then ever further around the worst cases.
 */
#pragma once

#include "base/containers/array.h"
#include "html/dataset.h"

/* An anchor is a place at which the timeline keeps its detail. */
struct timeline_anchor {
	int64_t cpu, start, end; /* The times count from the start of the window, and lie in it. */
	bool is_worst_case;	 /* If so, its surroundings are kept too, on every CPU. */
};

/* Set all members, the most important anchors first, and the worst cases before the others. */
struct timeline_request {
	int64_t from, to;
	ARRAY(struct timeline_anchor) anchors;
	int64_t most_stretches;
};

/* This names the tables that timeline_put() reads. */
#define TIMELINE_NEEDS "SELECT * FROM timeline_facts, _loaded_blocks, sources, tasks"

/* Puts the datasets grid, bins, detail and holders, unless no CPU ever has a known holder. */
int timeline_put(struct datasets *out, sqlite3 *db, const struct timeline_request *request,
		 struct error *err);
