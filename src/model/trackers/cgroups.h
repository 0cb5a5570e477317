/* Which cgroup each task was in, and when. */
#pragma once

#include "formats/statement.h"

struct model;
struct task;

/* Those of one task follow each other, and together reach from 0 to LIMIT_TIME. */
struct membership {
	const struct task *task;
	int64_t start, end;
	const char *path; /* NULL if unknown */
};

struct cgroup_set {
	ARRAY(struct cgroup_move) moves; /* from the events */
	ARRAY(struct membership) memberships;
};

/* Fills in the memberships, after model_finish(). There are none if the trace names no cgroup. */
void cgroups_settle(struct model *model);
void cgroups_free(struct cgroup_set *cgroups);
