/* The signs that a trace shows only part of the machine. The trackers report them here. */
#pragma once

#include "model/cover/cover.h"

/* The bits of task.signs. */
enum task_sign {
	SIGN_LOST_DEPARTURE = 1, /* a switch away from it is missing; idle tasks start with this */
	SIGN_LOST_ARRIVAL = 2,	 /* a switch to it is missing */
	SIGN_MET_LOST = 4,	 /* it traded places with a task that has one of those two signs */
	SIGN_DEPARTED = 8,	 /* a switch away from it is there */
	SIGN_OWN_RECORDS = 16,	 /* it has the switch records of a recording of tasks */
	SIGN_RAN_UNSEEN = 32,	 /* one of its waits seems to hide a stay on a CPU */
	SIGN_CAME_UNSEEN = 64,	 /* it got a CPU without having been seen to wait for that one */
	SIGNS_LOST = SIGN_LOST_DEPARTURE | SIGN_LOST_ARRIVAL,
};

struct evidence {
	uint32_t cpus_seen;
	bool has_all_cpus;    /* every CPU has had an event, so waits need no watching */
	bool has_own_records; /* some task has SIGN_OWN_RECORDS */
	int64_t switches;
	int64_t switches_unvouched; /* in which neither task had SIGN_MET_LOST yet */
	int64_t hints; /* of missing switches, where skewed clocks would look the same */
	int64_t wakeups_unseen;
	/* Events and records that misname the task which leaves in a switch. */
	int64_t foreign_events, foreign_records;
	struct map visits;   /* of tasks to CPUs that had no event yet */
	struct cover *found; /* gets tids and outages as they come, and the rest at the end */

	size_t suspend;		/* the index among the outages of one that may go on, plus one */
	unsigned suspend_depth; /* how many of its phases have begun and not ended */
};

/* A CPU has its first event. */
void evidence_new_cpu(struct model *model);
/*
 * @found is running on @cpu, though the latest switch there did not bring it. With @is_proven, a
 * switch says so, and no skew between buffers can be the reason.
 */
void evidence_surprise(struct model *model, struct cpu_state *cpu, struct task *found,
		       bool is_proven);
/* An event puts @task on CPU @number: with @is_sent from now on, and otherwise in the past. */
void evidence_visit(struct model *model, struct task *task, int64_t number, bool is_sent);
/* An event or a record that happened in @task gives it another tid. */
void evidence_foreign_tid(struct model *model, const struct task *task, const struct event *event);
void evidence_free(struct evidence *evidence);
