/* A budget: a text file with one limit on each line. docs/budgets.md has the grammar. */
#pragma once

#include "base/array.h"
#include "catalog/limit.h"

struct budget {
	ARRAY(struct class_limit) limits;
	struct arena arena;
};

/* Fills the zeroed @budget with at least one limit. Always budget_free(). */
int budget_read(struct budget *budget, const char *path, struct error *err);
void budget_free(struct budget *budget);
