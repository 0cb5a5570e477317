/* The programs of a hook_set in the kernel. All is held by descriptors, and goes with them. */
#pragma once

#include "record/bpf/hooks.h"

enum probe_map {
	MAP_CONTROL,
	MAP_CPUS,
	MAP_MARKS,
	MAP_ROWS,
	MAP_NAMES,
	MAP_PARKED,
	MAP_QUEUED,
	MAP_WAITS,
	MAP_SPILLED,
	MAP_EXPIRIES,
	MAP_BELL,
	PROBE_MAPS,
};

struct attached_probe {
	int program, attachment;
	bool is_spare;
};

/* Zeroed, nothing is loaded. Descriptors are 0 until they are open. */
struct probes {
	struct hook_set set;
	uint32_t cpu_count;    /* the highest possible CPU, plus one */
	uint32_t online_count; /* at the start; the hash tables are sized for these */
	uint32_t row_room;
	int maps[PROBE_MAPS];
	ARRAY(struct attached_probe) attached;
	int fetcher;

	/* The kernel's own memory. */
	volatile struct control *control;
	volatile struct cpu_probes *cpus;
	const volatile uint8_t *marks; /* by tid */
	uint32_t mark_count;
	const volatile struct wait_slot *waits; /* WAIT_SLOTS of them */
};

/* Loads and attaches `set`, whose programs count nothing yet. @cpu is any that is online. */
int probes_attach(struct probes *probes, const struct options *options, int cpu, struct error *err);
/* Events count from @start until before @stop. */
void probes_set_window(struct probes *probes, int64_t start, int64_t stop);
/* Takes a row out of the kernel. */
int probes_take_row(const struct probes *probes, const struct row_key *key, struct row_sums *row,
		    struct error *err);
bool probes_find_name(const struct probes *probes, uint64_t hash, union handler_name *name);
/* Gives how many events no program saw, as far as the kernel tells, or saw while preempted. */
uint64_t probes_count_misses(const struct probes *probes);
void probes_close(struct probes *probes);
