/* What the parts of a conversion share. */
#pragma once

#include "convert/cut.h"
#include "formats/tracedat/write_metadata.h"
#include "model/model.h"

/* One opened counter: its place among the members of its group, and its id in the input. */
struct member_id {
	uint32_t member;
	uint64_t id;
};

/* The kept samples of one type that one attribute or instance recorded. */
struct sample_series {
	const struct event_type *type; /* in the surveyed trace */
	uint32_t repeat;	       /* how many series of this type came before it */
	uint64_t count;
	bool has_stacks, has_payloads;
	bool counts_per_thread;
	ARRAY(const struct event_type *) members; /* the counters read with it, itself first */
	ARRAY(struct member_id) member_ids;
	size_t attr; /* its place in a perf.data */
};

struct survey {
	struct cut cut; /* stays open, since the rest points into its trace */
	struct trace *trace;
	struct model *model; /* for the tasks, as they stand at the end of the cut */
	ARRAY(struct sample_series *) series;
	struct map series_by_key;
	struct map counter_ids; /* those in some `member_ids` */
	struct arena arena;
	ARRAY(uint64_t) first_mentions; /* by task: how many events had been read by then */
	uint64_t switch_records;
	struct cpu_list active_cpus; /* those with any event, kept or not */
	struct buffer statement;     /* of the output's cover and gaps */
	uint32_t cpu_count;
	uint32_t largest_payload, deepest_stack;
	bool has_task_records, has_user_addresses, has_counter_times;
};

struct carried_symbols {
	struct symtab table;
	bool *used; /* by place in the table; NULL if all are carried */
};

struct conversion {
	const struct input *input;
	const struct convert_options *options;
	struct convert_result *result;
	int fd;
	const char *output_name;
	struct trace_abi abi;
	struct survey survey;
	struct carried_symbols symbols;
};

void conversion_warn(const struct conversion *conversion, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* survey.c */
int survey_take(struct conversion *conversion, struct error *err);
void survey_free(struct survey *survey);

static inline uint64_t series_key(const struct event *event)
{
	return (uint64_t)event->origin << 32 | event->type->index;
}

/* Gives the series of a kept sample, or NULL with @err set if the two readings differ. */
struct sample_series *survey_series(const struct survey *survey, const struct event *event,
				    struct error *err);

/* symbols.c */
int symbols_seek(struct conversion *conversion, struct error *err);
/* A cut carries only the symbols that its samples point into. */
void symbols_note_sample(struct conversion *conversion, const struct event *event);
/* Appends them as lines of /proc/kallsyms. */
void symbols_put(struct conversion *conversion, struct buffer *text);

/* metadata.c adds the formats of the kept tracepoints, the kernel's strings and the task names. */
void metadata_fill(const struct conversion *conversion, struct tracing_metadata *meta);

int convert_to_perf(struct conversion *conversion, struct error *err);
int convert_to_tracedat(struct conversion *conversion, struct error *err);
