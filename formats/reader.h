/* What a file format implements, and what every reader may call. */
#pragma once

#include "formats/trace.h"

struct reader {
	bool (*probe)(const uint8_t *head, size_t size);
	/* Reads the metadata. `close` is called even if this fails. */
	int (*open)(struct trace *trace, struct error *err);
	int (*next)(struct trace *trace, struct event *event, struct error *err);
	/* May be NULL. Another thread may call it while events are read. */
	int (*read_kallsyms)(const struct trace *trace, struct buffer *text, struct error *err);
	void (*close)(struct trace *trace);
};

extern const struct reader perf_reader, tracedat_reader, summary_reader, text_reader;

#define TRACE_UNKNOWN_MESSAGE "not a perf.data, a trace.dat, a text trace or a database from import"

/* Makes @trace, which has no reader's state and no event types, one of the text in @file. */
int text_reader_open(struct trace *trace, const struct file *file, struct error *err);

/* Adds a warning for the user, unless the same one is there already. */
void trace_warn(struct trace *trace, const char *format, ...) PRINTF_LIKE(2, 3);
/*
 * Reports the damage that @err describes. 0 means carry on with what can be saved: the message has
 * become a warning. -1 means fail with @err as it is: the reading is strict, or @err is final.
 */
int trace_damage(struct trace *trace, struct error *err);
/* Finds or adds the task. */
struct saved_task *trace_save_task(struct trace *trace, int32_t tid);

/* These fill in info.cover. */
void trace_state_cpus(struct trace *trace, const struct cpu_list *cpus);
void trace_state_tid(struct trace *trace, int32_t tid);

/* Makes an event of @kind that is about no task in particular. */
static inline void event_init(struct event *event, enum event_kind kind, int64_t time, int32_t cpu)
{
	/* Compilers would clear a whole struct of this size with a slow loop. */
	event->time = time;
	event->kind = kind;
	event->cpu = cpu;
	event->tid = event->pid = -1;
	event->origin = 0;
	event->type = NULL;
	event->payload = NULL;
	event->payload_size = 0;
	event->in_user = false;
	event->ip = 0;
	event->period = 1;
	event->stack = (struct event_stack){ 0 };
	event->counters = NULL;
}

static inline void event_from_plain(struct event *event, const struct queued_event *plain)
{
	event_init(event, EVENT_SAMPLE, plain->time, plain->cpu);
	event_set_plain(event, plain);
}
