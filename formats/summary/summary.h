/* A summary is a journal of sums that BPF programs made, with no events. See docs/journal.md. */
#pragma once

#include "formats/journal/read.h"
#include "formats/journal/write.h"

struct trace;

enum summary_table {
	SUMMARY_TASK_ONLY, /* names a task, and has no sums */
	SUMMARY_RUNS,
	SUMMARY_DELAYS,
	SUMMARY_TIMELINE,
	SUMMARY_HCALLS,
	SUMMARY_TOTAL_TABLES,
	/* Only histograms have these. */
	SUMMARY_WAITS = SUMMARY_TOTAL_TABLES,
	SUMMARY_SLICES,
	SUMMARY_TABLES,
};

/* The tags of SUMMARY_WAITS. Each wakeup has both the first and the last. */
enum summary_wait {
	SUMMARY_WOKEN,
	SUMMARY_PREEMPTED,
	SUMMARY_SINCE_EXPIRY, /* of the hrtimer that woke the task, or else since the wakeup */
};

/* The flags of the origin's record. */
#define SUMMARY_HAS_TIMELINE 1
#define SUMMARY_HAS_HISTOGRAMS 2

#define SUMMARY_BUCKETS 64

/* The buckets are those of log2_bucket(). */
struct summary_buckets {
	int64_t counts[SUMMARY_BUCKETS];
};

/* These are as in the tables of totals. Any but `count` and `incomplete` may be NO_VALUE. */
struct summary_sums {
	int64_t tag, count, total, self, min, max, max_start, first, last, incomplete;
};

/* Strings are empty where unknown. */
struct summary_row {
	enum summary_table table;
	uint32_t cpu;

	const char *class, *name;
	int64_t number;
	uint64_t address;

	int32_t tid, pid; /* or -1 */
	uint32_t life;	  /* differs between tasks that had one tid */
	const char *comm;

	struct summary_sums sums;
};

struct summary_interval {
	int64_t start, end;
	uint64_t overflows; /* events that found a map full */
	uint64_t misses;    /* events for which the kernel did not run the program */
};

struct summary_origin {
	uint32_t cpu_count;
	bool has_timeline;
	const char *hostname, *kernel, *arch, *recorder_version;
	const char *const *events; /* the tracepoints that were summed */
	size_t event_count;
	bool has_histograms;
};

static inline bool summary_probe(const uint8_t *head, size_t size)
{
	return journal_probe(head, size) && size > JOURNAL_CONTENT_OFFSET &&
	       head[JOURNAL_CONTENT_OFFSET] == JOURNAL_OF_SUMS;
}

int summary_begin(struct journal_writer *journal, const struct trace_abi *abi,
		  const struct codec *codec, const struct summary_origin *origin,
		  struct error *err);
void summary_put_row(struct buffer *rows, const struct summary_row *row);
void summary_put_histogram(struct buffer *rows, const struct summary_row *row,
			   const struct summary_buckets *buckets);
/* @rows is from summary_put_histogram(), and belongs to the interval that is added next. */
int summary_add_histograms(struct journal_writer *journal, struct codec *codec,
			   const struct buffer *rows, struct error *err);
/* @rows is from summary_put_row(). */
int summary_add_interval(struct journal_writer *journal, struct codec *codec,
			 const struct summary_interval *interval, const struct buffer *rows,
			 struct error *err);

/* The rest is for a trace that has been opened. Asking it for events is an error. */
bool trace_is_summary(const struct trace *trace);
bool summary_has_timeline(const struct trace *trace);
bool summary_has_histograms(const struct trace *trace);
/* Each gives 1, or 0 after the last, or -1. A row's strings last until the next interval. */
int summary_next_interval(struct trace *trace, struct summary_interval *interval,
			  struct error *err);
int summary_next_row(struct trace *trace, struct summary_row *row, struct error *err);
int summary_next_histogram(struct trace *trace, struct summary_row *row,
			   struct summary_buckets *buckets, struct error *err);

#define SUMMARY_LACKS_EVENTS                                                                       \
	"a summary from kwork-record -b has only the sums for report, latency, top, hcall, hist, " \
	"check and diff, and not for all of their options. This needs single events: record "      \
	"without -b"
