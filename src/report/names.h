/*
 * What the names of -n match. Each is settled against the trace, in this order:
 *
 *   1. Something in the trace has exactly that name, so it matches only that.
 *   2. It is a label as a report prints it, such as (s)NET_RX:3, eth0:24, sshd[751] or sshd:751. It
 *      matches that name with that number, which is the source's `num` or the task's tid.
 *   3. Otherwise it is a shell pattern.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "store/sql.h"

struct wanted_name {
	const char *name; /* NULL for a source that has only a number */
	int64_t number;	  /* or NO_VALUE for any */
	bool is_pattern;
};

struct wanted_names {
	struct wanted_name *items;
	size_t count, capacity;
};

/* Gives 1 if a source or a task in @db has exactly that name, 0 if none has, or -1. */
int name_is_in_trace(sqlite3 *db, const char *name, struct error *err);
/* Appends what @typed stands for in @db. @typed must last, and other strings go in @arena. */
int wanted_names_add(struct wanted_names *names, sqlite3 *db, const char *typed,
		     struct arena *arena, struct error *err);
/* @name may be NULL, and @number NO_VALUE if the caller does not know it. */
bool wanted_names_match(const struct wanted_names *names, const char *name, int64_t number);
