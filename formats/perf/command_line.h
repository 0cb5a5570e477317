/* What the options of perf record, simpleperf record or kwork-record asked to have recorded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct perf_request {
	const char *cpus; /* the value of -C, or NULL */
	bool wants_all;	  /* counters were opened on whole CPUs ... */
	bool wants_some;  /* ... unless this is set: only some tasks' switches were recorded */
	bool is_doubtful; /* something else may have narrowed the recording */
};

/* @words start with the program's name. @recorder is the file's note of its writer, or NULL. */
struct perf_request perf_request_read(const char *const *words, size_t count, const char *recorder);
