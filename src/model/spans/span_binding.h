/* The files of the span engine share these. spans.c explains the engine. */
#pragma once

#include "model/timeline.h"

#define SOURCE_CACHE_SIZE 512
#define MOST_NAMED_NUMBERS 32

/* An open span. Whatever its class, its facts so far are kept as those of a run. */
struct span {
	struct run run;
	struct span *next; /* the next older one in its list */
	uint64_t key;

	/* The rest is set only for KIND_SPAN, where `key` is a hash of these bytes. */
	struct buffer key_bytes;
	uint64_t owner;
	int64_t repeated;   /* as in its fact, or 0 */
	unsigned cpu_parts; /* as in the begin's span_binding */
};

/* A raise has asked for a span that has not yet begun. */
struct raise {
	int64_t first, last; /* for an hrtimer: when it was started, and when it expires */
	struct task *raiser; /* NULL if nothing is pending */
	int64_t served_at;   /* the latest begin of this vector on this CPU, or 0 */
	struct origin origin;
	struct raise *next_spare;
};

/* All that the engine remembers for one rule. */
struct rule_state {
	const struct work_class *class;
	const struct span_rule *rule;
	ARRAY(struct span *) by_owner; /* the lists of open spans, unless they are in `by_hash` */
	struct map by_hash;
	ARRAY(struct raise) raises_on_cpus;
	struct map raises;
	struct source *recent[SOURCE_CACHE_SIZE];
	struct map by_pointer;	   /* the sources that a pointer in their name keeps apart */
	struct binding *for_edges; /* stands in for a binding if a tracker reads the events */
};

/* The indexes into binding->fields. */
enum span_field {
	KEY,
	NUMBER,
	NAME,
	FUNCTION,
	RESULT,
	NO_RESULT,
	DURATION,
	TIMER_CLOCK
};

/* An event has a value in one of its fields, or else in what every event has. */
struct span_value {
	enum {
		FROM_NOWHERE,
		FROM_FIELD,
		FROM_TIME,
		FROM_CPU,
		FROM_TID,
		FROM_TASK,
		FROM_IP,
		FROM_IN_USER,
		FROM_PERIOD,
	} from;
	const struct field *field;
};

/* What binding->detail points to. */
struct span_binding {
	struct rule_state *state;
	const struct work_class *class;
	const struct span_rule *rule;
	const struct span_edge *edge; /* the one at hand, in a rule_state's `for_edges` */

	struct span_value key[MOST_KEY_FIELDS];
	size_t key_count;
	/* The offset after the key, if that is 32 bits in our byte order, and else 0. */
	uint32_t key_end;
	unsigned cpu_parts; /* a bit for each part of the key that is the event's CPU */
	bool is_per_task;   /* the scope or a part of the key is the event's task */

	const char *name;	  /* what a source is called unless a field says more */
	struct span_value suffix; /* follows that name */
	bool suffix_is_pointer;
	const char *number_names[MOST_NAMED_NUMBERS]; /* from the event's format */
	/* Where the key is the number and nothing else names the source, this has the ids seen. */
	int64_t source_of_key[SOURCE_CACHE_SIZE];
};

/* Gives the binding through which the engine takes @edge. */
const struct binding *span_edge_bind(struct model *model, const struct span_edge *edge);
/* Gives the handler for the begins or the ends of a rule. */
event_handler *span_handler_for(const struct model *model, const struct rule_state *state,
				bool is_end);

/* The functions `on_cpu` are for RAISE_FIRST_ON_CPU, and those `by_key` for the other rules. */
event_handler raises_add_on_cpu, raises_add_by_key;
/* These use up what asked for @span, and set its delays. */
void raises_consume_on_cpu(const struct model *model, struct rule_state *state,
			   const struct cpu_state *cpu, struct span *span);
void raises_consume_by_key(struct model *model, const struct binding *binding,
			   struct cpu_state *cpu, const struct event *event, struct span *span);

/* Finds the value that a user means by the @size bytes at @name. */
struct span_value span_value_find(const struct event_type *type, const char *name, size_t size);
/* Says in @err that @type has no such value, and what it has. Gives -1. */
int span_value_lacking(const struct event_type *type, const char *name, size_t size,
		       struct error *err);
/* Appends the value as text. */
void span_value_put(struct model *model, struct span_value value, struct cpu_state *cpu,
		    const struct event *event, struct buffer *out);
/* Finds the fields of the key, for the begin or the end. It fails if @type lacks one. */
int span_key_bind(struct span_binding *detail, const struct event_type *type, bool is_end,
		  struct error *err);
/* Puts the event's key into model->spans.key, and gives its hash. */
uint64_t span_key_hash(struct model *model, const struct span_binding *detail,
		       struct cpu_state *cpu, const struct event *event);

/* Gives the event's key, or a hash of it. Most are a single integer, or nothing. */
static inline uint64_t span_key(struct model *model, const struct binding *binding,
				struct cpu_state *cpu, const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	const struct field *field = binding->fields[KEY];

	/* This reads an irq or a vector in half of the instructions that any integer takes. */
	if (likely(detail->key_end && detail->key_end <= event->payload_size))
		return load_u32(event->payload + detail->key_end - sizeof(uint32_t), false);
	if (field)
		return (uint64_t)field_integer(field, event);
	if (detail->edge && detail->edge->has_key)
		return hash_bytes(model->spans.key.data, model->spans.key.size);
	model->spans.key.size = 0;
	if (detail->edge)
		return (uint64_t)detail->edge->source;
	return detail->key_count ? span_key_hash(model, detail, cpu, event) : 0;
}

void span_source_bind(struct model *model, const struct event_type *type, struct binding *binding,
		      bool is_end);
/* Gives the id of the source that a begin names, or an end as far as it can. */
int64_t span_source(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		    const struct event *event);
