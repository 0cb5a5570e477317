/* What the parts of mktrace share. README.md describes its options and scripts. */
#pragma once

#include <stdio.h>

#include "base/files/codec.h"
#include "tests/helper/format.h"

struct settings {
	const char *path;
	struct trace_abi abi;
	enum compression compression;
	bool compressed2;
	bool pipe, threads, overwrite;
	int version;
	const char *clock; /* NULL unless given */
	uint32_t cpus;	   /* raised as the script names more */
};

/* A line that starts with a time. */
struct timed_line {
	uint64_t time;
	uint32_t cpu;
	int32_t tid, tgid;
	uint8_t flags;
	const char *instance;
	number_list stack;
	const char *name;
	struct words context;  /* before the name */
	struct words fields;   /* after it */
	struct format *format; /* NULL unless it is a tracepoint */
	struct buffer payload;
};

/* A file format. The two calls that give a bool say whether they knew the name. */
struct target {
	void (*start)(void);
	void (*comm)(int32_t tid, int32_t tgid, bool tgid_given, const char *name);
	void (*enable)(struct format *format);
	bool (*directive)(const char *name, struct words words);
	bool (*timed)(struct timed_line *line);
	void (*finish)(struct tracing_metadata *meta);
};

extern const struct target perf_target, tracedat_target;
extern struct settings settings;
extern struct buffer statement; /* from the lines cover, offline and online */

void run_script(FILE *script, const struct target *target, struct tracing_metadata *meta);
int create_output(const char *path);
