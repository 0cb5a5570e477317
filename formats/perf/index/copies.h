/*
 * Finds the records that perf record wrote twice, and takes the copies out of the sequences.
 *
 * A kernel may for a moment show a buffer's head at an older place. perf record then goes back to
 * that place, so its next dump of the CPU starts with the end of what it has already written:
 *
 *   file   cpu0 100, cpu0 200, cpu0 300 | cpu1 150 | cpu0 200, cpu0 300, cpu0 400
 *
 * A CPU's time also steps back when one event interrupts another, and different events can have the
 * same bytes while the clock stands still. So it takes both to make a copy: a step back, and then
 * the CPU's last records again, byte for byte. A file that is cut short may end inside a copy.
 */
#pragma once

#include "formats/perf/read.h"

/* A zeroed one is ready. */
struct copy_finder {
	ARRAY(struct cpu_tail *) tails; /* by CPU */
	ARRAY(struct step_back) steps;
	ARRAY(struct dump) originals; /* what the steps may have copied */
};

/* Records of one CPU that lie side by side. */
struct dump {
	uint64_t offset, size;
	int64_t latest_time;
};

/*
 * Takes the next records of @cpu, whose times rise from @first_time. Gives true if that is a step
 * back. They must then start the next sequence of @perf.
 */
bool copies_add(struct copy_finder *finder, const struct perf_file *perf, int32_t cpu,
		uint32_t file, int64_t first_time, struct dump records);
/* Drops the copies, with a warning. The sequences must be complete, and still in file order. */
int copies_remove(const struct copy_finder *finder, struct perf_file *perf, struct error *err);
void copies_free(struct copy_finder *finder);
