/* Numbers of the journal format. docs/journal.md describes it. */
#pragma once

#include "base/files/codec.h"
#include "formats/tracedat/write_metadata.h"

#define JOURNAL_MAGIC "\x89KWORKJ\n"
#define JOURNAL_MAGIC_SIZE 8
#define JOURNAL_VERSION 1
#define JOURNAL_HEADER_SIZE 24
#define JOURNAL_CONTENT_OFFSET 12
#define JOURNAL_RECORD_HEADER_SIZE 16

/* What a journal turns into. */
enum journal_content {
	JOURNAL_OF_FTRACE = 1,
	JOURNAL_OF_PERF = 2,
	JOURNAL_OF_SUMS = 3, /* stays a journal */
};

struct journal_header {
	enum journal_content content;
	struct trace_abi abi;
	enum compression compression;
};

enum journal_record_type {
	JOURNAL_CHECKPOINT = 1,
	JOURNAL_END = 2,
	JOURNAL_STATEMENT = 3,

	JOURNAL_FTRACE_CLOCK = 16,
	JOURNAL_FTRACE_SECTION = 17,
	JOURNAL_FTRACE_OPTION = 18,
	JOURNAL_FTRACE_TASKS = 19,
	JOURNAL_FTRACE_PAGES = 20,

	JOURNAL_PERF_EVENT = 32,
	JOURNAL_PERF_FEATURE = 33,
	JOURNAL_PERF_RECORDS = 34,
	JOURNAL_PERF_IDS = 35,

	JOURNAL_SUMS_ORIGIN = 48,
	JOURNAL_SUMS_INTERVAL = 49,
	JOURNAL_SUMS_HISTOGRAMS = 50,
};

/* The key of an option: @slot tells apart several with one id, such as each CPU's statistics. */
#define JOURNAL_OPTION_KEY(id, slot) ((uint32_t)(id) | (uint32_t)(slot) << 16)

/* A task in JOURNAL_FTRACE_TASKS: its tid, its tgid or -1, and its name. */
#define JOURNAL_COMM_SIZE 16
#define JOURNAL_TASK_SIZE (8 + JOURNAL_COMM_SIZE)
