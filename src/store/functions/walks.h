/*
 * The walks over the stored facts that tell why something waited. They seek through the table
 * `blocks`, so a raw trace and a database answer alike. docs/queries.md has their columns.
 */
#pragma once

#include "store/functions/table_function.h"

/* wait_chain(wait, run) lists what led to a row of wait_facts or of run_facts, latest first. */
extern const struct table_function wait_chain;
/* cpu_holders(legs) splits some CPU time among those who held the CPU, largest share first. */
extern const struct table_function cpu_holders;
