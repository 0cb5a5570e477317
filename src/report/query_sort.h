/* -s: the keys that a query declares, put in place of its default order. */
#pragma once

#include "report/query.h"

struct sort_key {
	const char *name, *sql;
};

struct sort_keys {
	ARRAY(struct sort_key) keys;
};

int sort_keys_add(struct sort_keys *sort, const char *name, const char *sql, struct error *err);
/* @chosen is the value of -s. Gives 0, -1 or WRONG_USAGE. */
int sort_keys_apply(const struct sort_keys *sort, const char *chosen, struct query *query,
		    struct error *err);
