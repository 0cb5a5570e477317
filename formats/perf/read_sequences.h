/* Builds the list of stretches and gaps from the records, taken in file order. */
#pragma once

#include "formats/perf/read.h"

struct cpu_history {
	int64_t first, last; /* times of its records; first is 0 until it has one */
	size_t open_gap;     /* 1 + the index of the stretch of a gap that its next record ends */
};

/* Set `perf` and leave the rest zero. */
struct stretch_builder {
	struct perf_file *perf;
	struct perf_stretch *current;
	int64_t time;
	ARRAY(struct cpu_history) cpus; /* the first stands for records with no CPU */
	struct map throttled;		/* counter id to 1 + the index of its gap */
	uint64_t lost, lost_at_exit;
};

/* Takes a record that perf_place() accepted. */
int stretches_add(struct stretch_builder *builder, const struct perf_record *record, uint32_t file,
		  uint64_t offset, struct error *err);
/* Most of a file is samples of one CPU, side by side in rising time. They can be taken at once. */
struct sample_run {
	int64_t first_time, last_time;
	uint32_t size, count; /* both 0 if no such sample is there */
	int32_t cpu;
};

/* The longest run at the start of @size bytes, which are at most 1 GiB. */
void sample_run_measure(struct sample_run *run, const struct perf_file *perf, const uint8_t *bytes,
			size_t size);
int stretches_add_run(struct stretch_builder *builder, const struct sample_run *run, uint32_t file,
		      uint64_t offset, struct error *err);
/* Records were skipped here. They may have belonged to any CPU. */
int stretches_add_damage(struct stretch_builder *builder, struct error *err);
/* Adds the losses that no record places, and sorts the list by time. */
int stretches_finish(struct stretch_builder *builder, struct error *err);
void stretches_free(struct stretch_builder *builder);
