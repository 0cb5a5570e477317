/* --pair and --pair-by, which give the catalogue's class `pair` its rules at run time. */
#pragma once

#include "analyze/options/options.h"
#include "catalog/catalog.h"

extern const struct option_spec pair_option, pair_by_option;

/*
 * Sets *@class to the class that the options declare, which lives as long as @call, or to NULL
 * without them.
 */
int pair_option_class(struct invocation *call, const struct work_class **class, struct error *err);
