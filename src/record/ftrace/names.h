/*
 * Task names and tgids for the journal. The kernel remembers few names, in a list that all
 * tracers share and that enlarging would empty, so it is read again and again instead.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/map.h"
#include "formats/journal/write.h"

/* Zeroed, it knows no task. */
struct task_names {
	struct map known; /* tid to struct live_task */
	struct arena arena;
	struct buffer changes;
};

/* These read names and tgids, and keep the new ones for task_names_journal(). */
int task_names_read_proc(struct task_names *names, struct error *err);
void task_names_read_saved(struct task_names *names, const char *tracefs);
/* This one is slow, since the kernel walks every possible pid. */
void task_names_read_tgids(struct task_names *names, const char *tracefs);

int task_names_journal(struct task_names *names, struct journal_writer *journal, struct error *err);
void task_names_free(struct task_names *names);
