/*
 * The model turns a stream of events into facts. When the first event of a type arrives, each
 * tracker that takes the type adds a binding to it. From then on, an event moves the model's time
 * forward and goes to the bindings of its type. Trackers emit facts to the sinks, which the store
 * sets for the tables that it needs.
 */
#pragma once

#include "base/containers/intern.h"
#include "base/memory.h"
#include "formats/trace.h"
#include "model/cover/evidence.h"
#include "model/cover/outages.h"
#include "model/facts.h"
#include "model/sources.h"
#include "model/spans/spans.h"
#include "model/tasks.h"
#include "model/trackers/cgroups.h"
#include "model/trackers/counters.h"
#include "model/trackers/mappings.h"
#include "model/trackers/throttles.h"

#define BINDING_FIELDS 8

struct cpu_state {
	int32_t number; /* -1 stands for events that name no CPU */
	int64_t first_time, last_time;
	int64_t gap_end; /* of the latest gap: what began before this pairs with nothing */
	struct task *idle;
	struct task *stranger; /* stands in while nobody knows which task runs */

	/* The timeline. */
	struct task *current; /* NULL until an event names a task */
	int64_t since;	      /* the time before this is accounted for */
	bool presumed;	      /* an event's tid named `current`, not a switch */
	uint32_t contradictions;
	struct task *departed; /* was `current`, and has entered another CPU before leaving this */

	const struct task *raised_for; /* the origin of the latest raise of a softirq, or NULL */

	struct task *switched_in;  /* by the latest switch, or NULL */
	struct slice slice;	   /* that task's, as it was then */
	struct task *switched_out; /* by that switch */
	int64_t switched_at;	   /* the time of that switch */
	int64_t idled_at;	   /* the time of the latest switch to the idle task */
	int64_t unchained_at;	   /* the latest switch that showed an earlier one to be missing */
	bool awaits_record;	   /* a switch record may yet repeat the latest sched_switch */
	struct task *sampled_out;  /* by the latest context-switches sample */

	int64_t covered_since; /* since then, no unrecorded task had it and no switch was missing */
	struct hotplug_signs hotplug;
	int64_t offline_until; /* the end of the latest gap in which tasks may run unseen */
};

struct binding;
struct model;

typedef void event_handler(struct model *model, const struct binding *binding,
			   struct cpu_state *cpu, const struct event *event);

/* A binding is a tracker's tie to an event type. */
struct binding {
	event_handler *handle;
	const struct field *fields[BINDING_FIELDS];
	void *detail;	      /* the tracker's own state */
	int variant;	      /* tells apart the events that share a handler */
	struct binding *next; /* of the next tracker that takes this type */

	/* A type's first binding stands for the list after it, and only it has these. */
	uint32_t origin;
	int64_t count;
	int64_t repeats; /* left out because another buffer records the same tracepoint */
};

/* Most trackers are a list of these, which ends with a zeroed one. */
struct tracked_event {
	const char *name;
	event_handler *handle;
	/* These name binding->fields. A field that is in both lists may be of either kind. */
	const char *integers[BINDING_FIELDS], *texts[BINDING_FIELDS];
	int variant;
};

extern const struct tracked_event tasks_events[], cgroups_events[], waits_events[],
	priorities_events[], outages_events[];

/* The signs that the trace is not what it seems. */
struct doubts {
	int64_t tids_checked;
	int64_t tids_contradicted; /* in slices whose two switches agree with each other */
	int64_t switches_unchained;
	int64_t switches_unsampled;
	int64_t times_reversed;
};

/* Names the kernel's addresses while events still come. Locks and --pair-by need this. */
struct symbol_finder {
	/* Gives NULL if there is no symbol. The name lasts until the next call. */
	const char *(*find)(void *context, uint64_t address, bool is_data);
	void *context;
};

struct model {
	struct fact_sink sinks[FACT_KINDS];
	const struct trace *trace;
	int64_t first_time, now; /* of events, not of gaps or bookkeeping; NO_VALUE before any */
	ARRAY(struct cpu_state *) cpus;	  /* by number + 1; NULL for a CPU with no event */
	ARRAY(struct binding *) bindings; /* the first of each type, by type index */
	ARRAY(struct gap) gaps;
	int64_t any_gap_end;   /* the latest over all CPUs, for pairs that may cross CPUs */
	int64_t all_gap_end;   /* the latest of gaps that hit every CPU */
	int64_t offline_until; /* the latest over all CPUs */
	int64_t unchained_at;  /* likewise */

	const struct cover *cover; /* in a first reading, that of the whole machine */
	bool is_second_reading;
	size_t outages_announced;
	struct evidence evidence;

	struct task_set tasks;
	struct source_set sources;
	struct intern_set stacks;
	ARRAY(struct stack) stack_list; /* in the order of their ids in `stacks` */
	int64_t frame_count;		/* of all those */
	struct buffer frames;		/* of the chain that is being looked up */
	struct mapping_set mappings;
	struct cgroup_set cgroups;
	struct throttle_set throttles;
	struct counter_set counters;
	struct span_set spans;
	struct class_state *class_states; /* a list, of the trackers that have had events */
	bool skips_class_trackers;
	bool skips_softirq_delays;
	bool skips_runs; /* the events of kernel work then only tell which task has the CPU */
	struct symbol_finder symbols; /* `find` may be NULL */
	struct move *spare_moves;

	bool has_sched_switch, has_switch_records;
	struct wait_events has;
	bool follows_switches; /* the switches tell the timeline who runs */
	struct doubts doubts;
	struct intern_set strings;
	struct arena arena;
};

/* @cover, which must outlive the model, is NULL in a first reading. Set the sinks afterwards. */
struct model *model_create(const struct trace *trace, const struct cover *cover);
/* May move the event's time forward, so that time never runs back. */
void model_feed(struct model *model, struct event *event);
/* Counts the events that the merge has left out, as model_feed() would have. */
void model_count_unheeded(struct model *model, const struct unheeded_events *unheeded);
/* Reports what is still open, and settles tasks and sources. */
void model_finish(struct model *model);
/* Whether tids contradict the switches so often that nothing may rest on both. */
bool model_is_skewed(const struct model *model);
/* Accepts NULL. */
void model_free(struct model *model);

/* Adds a copy of @wanted to the bindings of @type. */
void model_bind(struct model *model, const struct event_type *type, const struct binding *wanted);
/* Gives the binding that @tracked describes. A field that @type lacks is NULL. */
struct binding binding_for(const struct tracked_event *tracked, const struct event_type *type);
struct cpu_state *model_add_cpu(struct model *model, int32_t number);
void model_add_gap(struct model *model, const struct gap *gap);
/* Moves the model's time on to @event, and gives its CPU. */
struct cpu_state *model_observe(struct model *model, struct event *event);

/* Gives zeroed memory that lasts as long as the model. */
static inline void *model_alloc(struct model *model, size_t size)
{
	return arena_alloc(&model->arena, size);
}

/* Gives the one lasting copy of the text, so equal texts have equal addresses. */
static inline const char *model_string(struct model *model, const char *text, size_t size)
{
	return intern(&model->strings, text, size)->bytes;
}

/* Gives NULL if that is no CPU's number, or if nothing has happened to that CPU yet. */
static inline struct cpu_state *model_find_cpu(const struct model *model, int64_t number)
{
	return number >= 0 && (uint64_t)number + 1 < model->cpus.count
		       ? model->cpus.items[number + 1]
		       : NULL;
}

/* Gives NULL until an event of @type has come. */
static inline struct binding *model_first_binding(const struct model *model,
						  const struct event_type *type)
{
	return type->index < model->bindings.count ? model->bindings.items[type->index] : NULL;
}

/* Finds or adds the CPU. */
static inline struct cpu_state *model_cpu(struct model *model, int32_t number)
{
	size_t at = (size_t)number + 1;

	if (likely(at < model->cpus.count && model->cpus.items[at]))
		return model->cpus.items[at];
	return model_add_cpu(model, number);
}

/* Finds or adds the latest task of that tid, and never gives NULL. Tid 0 is @cpu's idle task. */
static inline struct task *tasks_find(struct model *model, struct cpu_state *cpu, int64_t tid)
{
	struct task *task = tid > 0 ? tasks_latest(&model->tasks, tid) : NULL;

	return likely(task) ? task : tasks_find_or_add(model, cpu, tid);
}

/* Does the same for a tid that is alive now: if its task has died, this is a new one. */
static inline struct task *tasks_find_living(struct model *model, struct cpu_state *cpu,
					     int64_t tid)
{
	struct task *task = tasks_find(model, cpu, tid);

	return likely(!task->dead) ? task : tasks_succeed(model, task);
}

/* Gives the task that an event happened in, which is never NULL. */
static inline struct task *tasks_of_event(struct model *model, struct cpu_state *cpu,
					  const struct event *event)
{
	struct task *task = cpu->current;

	if (unlikely(!task || task->tid != event->tid))
		task = tasks_find(model, cpu, event->tid);
	if (unlikely(event->pid > 0 && task->pid < 0 && task->tid > 0))
		task->pid = event->pid;
	return task;
}

static inline bool model_wants(const struct model *model, enum fact_kind kind)
{
	return model->sinks[kind].take;
}

static inline void model_emit(struct model *model, enum fact_kind kind, const void *fact)
{
	if (model_wants(model, kind))
		model->sinks[kind].take(model->sinks[kind].context, fact);
}

/* Gives what gap_after() needs to remember of the present moment. */
static inline size_t gaps_so_far(const struct model *model)
{
	return model->now < model->any_gap_end ? SIZE_MAX : model->gaps.count;
}

/* Gives the start of the first gap since @time, at which gaps_so_far() gave @earlier_gaps. */
static inline int64_t gap_after(const struct model *model, size_t earlier_gaps, int64_t time)
{
	return earlier_gaps < model->gaps.count ? MAX(model->gaps.items[earlier_gaps].start, time)
						: time;
}

/* Gives a CPU number, tid or pid as a fact has it. */
static inline int64_t known_or_none(int64_t number)
{
	return number < 0 ? NO_VALUE : number;
}
