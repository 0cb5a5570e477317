/* A budget: a text file with one limit on each line. docs/budgets.md has the grammar. */
#pragma once

#include "base/containers/array.h"
#include "catalog/limit.h"

struct budget {
	struct class_limit *items;
	size_t count, capacity;
};

/* Fills the zeroed @budget with at least one limit, whose strings are in @arena. Free its items. */
int budget_read(struct budget *budget, const char *path, struct arena *arena, struct error *err);
