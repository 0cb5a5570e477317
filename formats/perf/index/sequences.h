/*
 * Builds the list of sequences and gaps from the records, which are taken in file order.
 *
 * The kernel reports a loss only when it has room again. So a LOST record opens a gap that starts
 * at the latest earlier record of its CPU, and the CPU's next record closes it:
 *
 *   records   cpu0 100, cpu1 150, cpu0 LOST 42 at 410, cpu0 400
 *   gap       cpu0 from 100 to 400, 42 events
 *
 * A gap that no record closes ends at the time of its LOST record. Damage opens a gap on every CPU,
 * and a throttle's gap lasts until its UNTHROTTLE record.
 */
#pragma once

#include "formats/perf/index/copies.h"

struct cpu_history {
	int64_t first, last; /* times of its records; first is 0 until it has one */
	size_t open_gap;     /* 1 + the index of the sequence of a gap that its next record ends */
	struct event_gap last_loss; /* as its latest LOST record gave it */
};

/* Set `perf` and leave the rest zero. */
struct sequence_builder {
	struct perf_file *perf;
	struct perf_sequence *current;
	int64_t time;
	ARRAY(struct cpu_history) cpus; /* the first stands for records with no CPU */
	struct map throttled;		/* stream id to 1 + the index of its gap */
	uint64_t lost, lost_at_exit;
	struct copy_finder copies;
};

/* Takes a record that perf_place() accepted. */
void sequences_add(struct sequence_builder *builder, const struct perf_record *record,
		   uint32_t file, uint64_t offset);

/* Most of a file is samples of one CPU, side by side in rising time. They can be taken at once. */
struct sample_burst {
	int64_t first_time, last_time;
	uint32_t size, count; /* both 0 if no such sample is there */
	int32_t cpu;
};

/* Measures the longest burst at the start of @size bytes, which are at most 1 GiB. */
void sample_burst_measure(struct sample_burst *burst, const struct perf_file *perf,
			  const uint8_t *bytes, size_t size);
void sequences_add_burst(struct sequence_builder *builder, const struct sample_burst *burst,
			 uint32_t file, uint64_t offset);
/* Records were skipped here. They may have belonged to any CPU. */
void sequences_add_damage(struct sequence_builder *builder);
/* Adds the losses that no record places, and sorts the list by time. */
void sequences_finish(struct sequence_builder *builder);
void sequences_free(struct sequence_builder *builder);
