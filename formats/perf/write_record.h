/* Appends perf.data records to a buffer, in the buffer's byte order. */
#pragma once

#include "base/containers/buffer.h"
#include "event/event.h"
#include "formats/perf/layout.h"

/* Every attribute has these, and sample_id_all, so all records but samples end in the same way. */
#define PERF_WRITTEN_SAMPLE_TYPE                                                                   \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* An origin says where and when a record arose. A zeroed one marks what held from the start. */
struct perf_origin {
	uint64_t id;
	uint64_t time;
	int32_t pid;
	int32_t tid;
	uint32_t cpu;
};

/* The attribute's sample_type and read_format choose which of these are written. */
struct perf_written_sample {
	struct perf_origin origin;
	bool in_user;
	uint64_t ip;
	uint64_t period;
	struct event_counters counters; /* the ids and values, leader first */
	struct event_stack stack;
	const void *payload;
	size_t payload_size;
};

/* Opening puts a header and gives its place. Closing sets the size, and fails past 65535. */
size_t perf_open_record(struct buffer *out, uint32_t type, uint16_t misc);
bool perf_close_record(struct buffer *out, size_t start);

/* Fails if the sample is too large for a record. */
int perf_put_sample(struct buffer *out, const struct perf_event_attr *attr,
		    const struct perf_written_sample *sample, struct error *err);
void perf_put_lost(struct buffer *out, const struct perf_origin *origin, uint64_t count);
void perf_put_lost_samples(struct buffer *out, const struct perf_origin *origin, uint64_t count);
/* @stream tells apart the counters that share an id. */
void perf_put_throttle(struct buffer *out, const struct perf_origin *origin, uint64_t stream,
		       bool throttled);
void perf_put_comm(struct buffer *out, const struct perf_origin *origin, const char *comm,
		   bool exec);
/* @type is PERF_RECORD_FORK or PERF_RECORD_EXIT, of the task in @origin. */
void perf_put_task(struct buffer *out, const struct perf_origin *origin, uint32_t type,
		   int32_t parent_pid, int32_t parent_tid);
void perf_put_switch(struct buffer *out, const struct perf_origin *origin,
		     const struct event_switch *context_switch);
/* Puts an MMAP2 record for executable user memory. */
void perf_put_mmap(struct buffer *out, const struct perf_origin *origin,
		   const struct event_mmap *map);
/* Puts an MMAP record for the kernel or a module. */
void perf_put_kernel_mmap(struct buffer *out, const struct event_mmap *map);
/* Puts the map of the kernel itself, from the addresses of three symbols. Each is 0 if unknown. */
void perf_put_kernel_map(struct buffer *out, uint64_t text, uint64_t stext, uint64_t etext);
void perf_put_round(struct buffer *out);
