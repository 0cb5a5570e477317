/* Parses the command line of kwork-record. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "base/files/codec.h"
#include "base/parse.h"
#include "catalog/class_list.h"
#include "record/bpf/trigger.h"

enum action {
	ACTION_RECORD,
	ACTION_DRY_RUN,
	ACTION_LIST,
	ACTION_RECOVER,
	ACTION_HELP,
	ACTION_VERSION,
};

/* This is one -e, with the --filter after it. */
struct event_request {
	const char *text;
	const char *filter; /* It may be NULL. */
};

#define USUAL_PERF_LEVEL 3

/* Strings point into argv. What was not given is 0 or NULL. */
struct options {
	enum action action;
	const char *list_pattern;
	const char *recover_path;

	struct class_list classes;
	bool classes_given;
	ARRAY(struct event_request) events;
	ARRAY(const char *) functions; /* These globs point into `arena`. */
	const char *backend;
	uint64_t frequency;
	uint64_t period;
	bool stacks;
	struct cpu_list cpus; /* Its `highest` is -1 for all CPUs. */
	ARRAY(int32_t) pids;  /* With `command_only`, the capture adds the command's. */
	bool command_only;
	const char *clock;

	int64_t duration_ns;
	int64_t interval_ns;
	uint64_t buffer_size; /* It is for each CPU. */
	uint64_t ring_size;   /* It is for all CPUs together. */

	bool sums; /* It is set by -b. */
	bool no_histograms;
	struct trigger triggers[MOST_TRIGGERS];
	size_t trigger_count;
	uint64_t firings; /* It is set by --times. */
	uint64_t status_if_fired;

	const char *output;
	enum compression compression;
	int level; /* 0 until the back end is known, unless it is given */
	bool sync;
	bool quiet;

	const char *tracefs;
	const char *sysfs;
	char **command;
	char **argv;
	struct arena arena;
};

static inline bool options_want_cpu(const struct options *options, int cpu)
{
	return options->cpus.highest < 0 || cpu_list_has(&options->cpus, cpu);
}

/* Names the option that sets the size of the buffers, for messages. */
static inline const char *options_size_flag(const struct options *options)
{
	return options->ring_size ? "--ring" : "-m";
}

/* Fails on wrong usage. Call options_free() whatever the result. */
int options_parse(struct options *options, int argc, char **argv, struct error *err);
int options_print_help(struct error *err);
void options_free(struct options *options);
