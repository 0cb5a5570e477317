/* A class of the user's own: runs from one tracepoint to another, found in their ev_ tables. */
#pragma once

#include "catalog/catalog.h"
#include "store/schema.h"
#include "store/sql.h"

struct pair_rule {
	const char *begin, *end; /* events, with or without their system */
	struct {
		const char *begin, *end;
	} keys[MOST_KEY_FIELDS]; /* fields that must be equal; with none, the task must be */
	size_t key_count;
	const char *name_field; /* of `begin`: each value is a source of its own. Or NULL */
};

struct pair_request {
	const struct pair_rule *rules;
	size_t rule_count;
	struct selection selection;
	bool wants_facts;  /* or only their totals */
	bool keeps_others; /* the facts of the other classes */
};

/* Adds the tables that @rule will read. */
bool pairs_need(struct needs *needs, const struct pair_rule *rule);
/* Hides sources, classes, run_totals and run_facts behind TEMP ones that have the pairs too. */
int pairs_add(sqlite3 *db, const struct pair_request *request, struct error *err);
