/* Moves the sums of intervals that have ended from the kernel to the journal. */
#pragma once

#include "record/backend.h"
#include "record/bpf/names.h"
#include "record/host/hotplug.h"

struct task_identity {
	int32_t tid, pid; /* or -1 */
	uint32_t life;
	char name[TASK_NAME_SIZE];
};

struct harvested_cpu {
	bool is_recorded; /* it is chosen, and has been online during the recording */
	bool is_offline;
	bool was_offline; /* at some time since the harvest before this one */
	uint64_t slice_start;
	struct task_identity running; /* since slice_start */
	struct task_identity holder;  /* at the end of the latest interval */
	bool holder_has_left;	      /* a row of this interval names the holder */
	uint64_t held_ns;	      /* by the rows of this interval */
};

struct harvested_row {
	struct row_key key;
	struct row_sums sums;
};

/* Set the first four members, and leave the rest zero. */
struct harvest {
	struct recording *recording;
	struct source_names names;
	struct codec codec;
	bool has_timeline;

	struct hotplug hotplug; /* start it if there is a timeline */
	uint32_t next_interval;
	uint64_t overflows, misses; /* so far */
	ARRAY(struct harvested_cpu) cpus;
	ARRAY(struct harvested_row) rows;
	struct buffer out, histograms; /* the rows of one interval, for its two records */
};

/* Journals the intervals that end by @time. With @is_last, also the part of one up to then. */
int harvest_until(struct harvest *harvest, int64_t time, bool is_last, struct error *err);
void harvest_free(struct harvest *harvest);
