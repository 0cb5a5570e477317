/*
 * A span is the time from a begin to its end. A rule of the catalogue names the two events, the
 * fields that must be equal in both (the key), and what else they share (the scope): their CPU,
 * their task, or nothing. That CPU or task is the span's owner.
 *
 * A begin opens a span. An end closes the newest open span of its rule, owner and key, which is
 * then reported and forgotten. Take a rule with global scope and the key `sector`:
 *
 *   time  event            open afterwards   reported
 *   100   begin sector=8   8
 *   110   begin sector=9   8 9
 *   150   end sector=8     9                 100-150
 *   160   begin sector=9   9                 110, with no end: this begin replaces it
 *   170   end sector=7     9                 170, with no start
 *   180   (events lost)    9
 *   200   end sector=9                       200, with no start, and 160, with no end
 *
 * Nothing pairs across a gap, since the true end may lie inside it. The same goes for time in which
 * the span may have ended on a CPU or in a task that was not recorded. A rule may also say that a
 * second begin continues the open span, or that it nests in it as a call does. An end of a nesting
 * rule also closes the spans that began after its own, and they have no end.
 *
 * Open spans are kept in lists, newest first, and no list grows past a fixed length. Kernel work
 * and hcalls have few open at once, so each owner has one list for each rule. Other spans may be
 * open by the million, and have one list for each hash of owner and key. Either way the cost of an
 * event is bounded.
 *
 * Where a rule cannot say what an event means, as for the text of a marker, a tracker reads it and
 * hands over a struct span_edge. If that has the kernel's own duration, it needs no begin.
 *
 * A span of kernel work is a run. While it is open, it is also on its task's stack in the timeline.
 */
#include <stdlib.h>

#include "model/spans/span_binding.h"
#include "model/spans/span_fact.h"
#include "model/stacks.h"

/* These are far deeper than any kernel nests. Beyond them, the oldest span has lost its end. */
#define MOST_LISTED_RUNS 32
#define MOST_LISTED_SPANS 256

/* The functions that take the class's kind are inlined once for each, so runs pay for no other. */
#define FOR_ONE_KIND static inline __attribute__((always_inline))

/* An event finds its span by these. */
struct search {
	struct rule_state *state;
	uint64_t key, owner, hash;
	struct span *hashed; /* the head of the list of that hash, while it is being changed */
};

/* Where a run has `handled`, any other span has its result. */
static inline void report_span(struct model *model, const struct run_fact *fact, int64_t repeated)
{
	model_emit(model, FACT_SPAN,
		   &(struct span_fact){ fact->time, fact->duration, fact->cpu, fact->source,
					fact->task, fact->missing, fact->self, fact->delay,
					fact->stack, fact->handled, NO_VALUE, repeated });
}

FOR_ONE_KIND void report(struct model *model, enum class_kind kind, const struct run_fact *fact)
{
	if (kind == KIND_WORK)
		model_emit(model, FACT_RUN, fact);
	else if (kind == KIND_HCALL)
		model_emit(model, FACT_HCALL,
			   &(struct hcall_fact){ fact->time, fact->duration, fact->cpu,
						 fact->source, fact->task, fact->missing,
						 fact->handled });
	else
		report_span(model, fact, NO_VALUE);
}

/* It fills the fact in place, since a struct that is built and then copied stalls the CPU. */
static inline void start_fact(struct run_fact *fact, const struct span_binding *detail,
			      const struct cpu_state *cpu, const struct event *event,
			      int64_t source)
{
	fact->time = event->time;
	fact->cpu = known_or_none(cpu->number);
	fact->source = source;
	fact->level = detail->class->level;
	fact->missing = MISSING_NOTHING;
	fact->self = 0;
	fact->duration = fact->task = fact->handled = fact->stack = NO_VALUE;
	fact->delay = fact->last_delay = fact->raiser = NO_VALUE;
}

FOR_ONE_KIND int64_t result_of(enum class_kind kind, const struct binding *binding,
			       const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	int64_t result = field_signed(binding->fields[RESULT], event);

	if (kind == KIND_WORK)
		return result == NO_VALUE ? NO_VALUE : result != 0;
	return field_integer(binding->fields[NO_RESULT], event) & detail->rule->no_result_if.bits
		       ? NO_VALUE
		       : result;
}

/* A nested span's self time is its length, less the lengths of the spans directly inside it. */
static void settle_self(struct span *span)
{
	struct run_fact *fact = &span->run.fact;

	/* Text rounds durations, so those inside may add up to a little more than the whole. */
	if (!fact->missing)
		fact->self = MAX(fact->self + fact->duration, 0);
	if (span->next && fact->missing)
		span->next->run.self_unknown = true;
	else if (span->next)
		span->next->run.fact.self =
			MAX(span->next->run.fact.self - fact->duration, -LIMIT_TIME);
}

/*
 * The nearest outer span of the same source learns how much of its time is already in the totals.
 * So each moment counts once, even if a window or a gap leaves the outer span out.
 */
static void settle_recursion(struct span *span)
{
	const struct run_fact *fact = &span->run.fact;
	struct span *outer = span->next;

	while (outer && (outer->run.fact.source != fact->source || outer->owner != span->owner))
		outer = outer->next;
	if (outer)
		outer->repeated =
			MIN(outer->repeated + (fact->missing ? span->repeated : fact->duration),
			    LIMIT_TIME);
	span->repeated = fact->missing ? 0 : MIN(span->repeated, fact->duration);
}

/* Reports the span that @link points to, and takes it off its list. */
FOR_ONE_KIND void close_span(struct model *model, enum class_kind kind, struct span **link,
			     enum missing_end missing)
{
	struct span *span = *link;

	span->run.fact.missing = missing;
	if (kind == KIND_WORK)
		timeline_leave(&span->run);
	else if (kind == KIND_SPAN && span->run.rule->repeat == REPEAT_NESTS)
		settle_self(span);
	if (kind == KIND_SPAN && span->run.rule->sums_recursion_once)
		settle_recursion(span);
	if (missing || span->run.self_unknown)
		span->run.fact.self = NO_VALUE;
	if (kind == KIND_SPAN)
		report_span(model, &span->run.fact, span->repeated ? span->repeated : NO_VALUE);
	else
		report(model, kind, &span->run.fact);
	*link = span->next;
	span->next = model->spans.spare_spans;
	model->spans.spare_spans = span;
}

static void close_without_end(struct model *model, enum class_kind kind, struct span **link)
{
	close_span(model, kind, link, MISSING_END);
}

/* CPUs have the even numbers and tasks the odd ones. A task that nobody knows goes by its CPU. */
static inline uint64_t owner_of(enum span_scope scope, const struct cpu_state *cpu,
				const struct task *task)
{
	if (scope == SCOPE_TASK && task->id != NO_VALUE)
		return 2 * (uint64_t)task->id + 1;
	return scope == SCOPE_GLOBAL ? 0 : 2 * (uint64_t)(cpu->number + 1);
}

/* Gives the list that the event's span belongs in. Call end_search() after changing it. */
FOR_ONE_KIND struct span **start_search(struct search *search, struct model *model,
					enum class_kind kind, const struct binding *binding,
					struct cpu_state *cpu, const struct task *task,
					const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	struct rule_state *state = search->state = detail->state;

	search->key = span_key(model, binding, cpu, event);
	search->owner = owner_of(detail->rule->scope, cpu, task);
	if (kind == KIND_SPAN) {
		/* Spans nest within their owner. If they have none, they nest within their key. */
		bool nests_in_owner =
			detail->rule->repeat == REPEAT_NESTS && detail->rule->scope != SCOPE_GLOBAL;

		search->hash = (nests_in_owner ? 0 : search->key) ^ search->owner;
		search->hashed = map_get(&state->by_hash, search->hash);
		return &search->hashed;
	}
	if (unlikely(search->owner >= state->by_owner.count))
		array_extend_to(&state->by_owner, (size_t)search->owner + 1);
	return &state->by_owner.items[search->owner];
}

FOR_ONE_KIND void end_search(const struct search *search, enum class_kind kind)
{
	if (kind == KIND_SPAN && search->hashed)
		map_put(&search->state->by_hash, search->hash, search->hashed);
	else if (kind == KIND_SPAN)
		map_remove(&search->state->by_hash, search->hash);
}

/*
 * On PREEMPT_RT a softirq can be preempted, and another task may then serve the same vector on the
 * same CPU. A run that waits in one task has nothing to do with the events of the other.
 */
static bool waits_in_another_task(struct model *model, const struct run *run, struct cpu_state *cpu,
				  const struct event *event)
{
	return run->owner && run->rule->scope == SCOPE_CPU &&
	       run->owner != (event->tid < 0 ? cpu->current : tasks_of_event(model, cpu, event));
}

static bool has_key_bytes(const struct span *span, const struct buffer *key)
{
	return span->key_bytes.size == key->size &&
	       (!key->size || !memcmp(span->key_bytes.data, key->data, key->size));
}

/* Gives the link to the newest span that the event matches, or to the NULL that ends the list. */
FOR_ONE_KIND struct span **find_open(const struct search *search, struct span **link,
				     struct model *model, enum class_kind kind,
				     struct cpu_state *cpu, const struct event *event)
{
	for (; *link; link = &(*link)->next) {
		const struct span *span = *link;

		if (span->key != search->key)
			continue;
		if (kind == KIND_SPAN
			    ? span->owner == search->owner && has_key_bytes(span, &model->spans.key)
			    : likely(!span->run.left_cpu) ||
				      !waits_in_another_task(model, &span->run, cpu, event))
			break;
	}
	return link;
}

static void make_room(struct model *model, enum class_kind kind, struct span **link)
{
	for (unsigned left = kind == KIND_SPAN ? MOST_LISTED_SPANS : MOST_LISTED_RUNS;
	     *link && --left;)
		link = &(*link)->next;
	if (*link)
		close_without_end(model, kind, link);
}

/* Gives the time since which nothing can have hidden the true end of @span, and a new begin. */
FOR_ONE_KIND int64_t seen_since(const struct span *span, const struct model *model,
				enum class_kind kind, const struct span_binding *detail,
				const struct cpu_state *cpu, const struct task *task)
{
	bool stayed = detail->rule->scope == SCOPE_CPU;

	if (kind == KIND_WORK)
		stayed |= !span->run.left_cpu;
	else if (kind == KIND_SPAN)
		stayed = (stayed || (span->cpu_parts & detail->cpu_parts)) && cpu->number >= 0;
	if (likely(stayed && kind != KIND_SPAN))
		return cpu->gap_end;

	bool is_same_task = task->id == span->run.fact.task;

	if (stayed)
		return is_same_task ? cpu->gap_end : MAX(cpu->gap_end, cpu->covered_since);
	if (kind == KIND_WORK && !task->roams)
		return model->any_gap_end;
	return MAX(model->any_gap_end,
		   cover_seen_since(model, is_same_task && detail->is_per_task ? task : NULL));
}

FOR_ONE_KIND void open_span(const struct search *search, struct span **list, struct model *model,
			    enum class_kind kind, const struct binding *binding,
			    struct cpu_state *cpu, struct task *task, const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	struct span *span = model->spans.spare_spans;

	if (unlikely(!span))
		span = *array_push(&model->spans.all_spans) = model_alloc(model, sizeof(*span));
	model->spans.spare_spans = span->next;
	span->next = *list;
	*list = span;
	span->key = search->key;
	span->run.rule = detail->rule;
	span->run.expiry = NO_VALUE;
	span->run.origin = (struct origin){ 0 };
	span->run.left_cpu = false;
	span->run.self_unknown = kind != KIND_WORK && detail->rule->repeat != REPEAT_NESTS;

	int64_t source = search->key < SOURCE_CACHE_SIZE ? detail->source_of_key[search->key] : 0;

	start_fact(&span->run.fact, detail, cpu, event,
		   source ? source : span_source(model, binding, cpu, event));
	span->run.fact.task = task->id;
	if (event->stack.depth && kind != KIND_HCALL)
		span->run.fact.stack = stacks_find(model, event);
	if (detail->rule->raise_rule == RAISE_FIRST_ON_CPU && !model->skips_softirq_delays)
		raises_consume_on_cpu(model, detail->state, cpu, span);
	else if (detail->rule->raise_rule && detail->rule->raise_rule != RAISE_FIRST_ON_CPU)
		raises_consume_by_key(model, binding, cpu, event, span);
	if (kind == KIND_SPAN) {
		span->owner = search->owner;
		span->repeated = 0;
		span->cpu_parts = detail->cpu_parts;
		span->key_bytes.size = 0;
		buffer_put(&span->key_bytes, model->spans.key.data, model->spans.key.size);
	} else if (kind == KIND_WORK) {
		/* Most hrtimers run in a hard irq, which the trace need not have as a run. */
		if (detail->rule->raise_rule == RAISE_EXPIRY &&
		    level_from_flags(event) == LEVEL_HARDIRQ)
			span->run.fact.level = LEVEL_HARDIRQ;
		timeline_enter(task, &span->run);
	}
}

/* Older Arm kernels run softirqs before ipi_exit, and the same IPI can interrupt those. */
static bool is_below_softirq(const struct run *run)
{
	return run->owner && run->fact.level == LEVEL_HARDIRQ &&
	       run->owner->top->fact.level == LEVEL_SOFTIRQ;
}

FOR_ONE_KIND void begin(struct model *model, enum class_kind kind, const struct binding *binding,
			struct cpu_state *cpu, const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	struct task *task = kind == KIND_WORK ? timeline_follow(model, cpu, event)
					      : tasks_of_event(model, cpu, event);
	struct search search;
	struct span **list = start_search(&search, model, kind, binding, cpu, task, event);

	if (unlikely(*list)) {
		enum span_repeat repeat = detail->rule->repeat;
		struct span **same = find_open(&search, list, model, kind, cpu, event);

		if (*same && repeat == REPEAT_CONTINUES &&
		    (*same)->run.fact.time >= seen_since(*same, model, kind, detail, cpu, task))
			return;
		if (*same && repeat != REPEAT_NESTS &&
		    !(kind == KIND_WORK && is_below_softirq(&(*same)->run)))
			close_without_end(model, kind, same);
		make_room(model, kind, list);
	}
	open_span(&search, list, model, kind, binding, cpu, task, event);
	end_search(&search, kind);
}

static void report_lone_end(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	const struct work_class *class = ((const struct span_binding *)binding->detail)->class;
	struct run_fact fact;

	start_fact(&fact, binding->detail, cpu, event, span_source(model, binding, cpu, event));
	if (class->kind != KIND_WORK)
		fact.task = tasks_of_event(model, cpu, event)->id;
	else if (class->level == LEVEL_TASK)
		fact.task = timeline_follow(model, cpu, event)->id;
	else
		fact.task = timeline_follow_blind(model, cpu, event)->id;
	fact.missing = MISSING_START;
	fact.self = NO_VALUE;
	fact.handled = result_of(class->kind, binding, event);
	report(model, class->kind, &fact);
}

FOR_ONE_KIND void end(struct model *model, enum class_kind kind, const struct binding *binding,
		      struct cpu_state *cpu, const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	/* A run that pairs by CPU is found first: if it is missing, the holder was unknown. */
	struct task *task = kind != KIND_WORK			? tasks_of_event(model, cpu, event)
			    : detail->rule->scope == SCOPE_TASK ? timeline_follow(model, cpu, event)
								: NULL;
	struct search search;
	struct span **list = start_search(&search, model, kind, binding, cpu, task, event);
	struct span **link = find_open(&search, list, model, kind, cpu, event), *span = *link;

	if (kind != KIND_WORK && span && detail->rule->repeat == REPEAT_NESTS)
		for (link = list; *link != span;)
			close_without_end(model, kind, link);
	if (likely(span &&
		   span->run.fact.time >= seen_since(span, model, kind, detail, cpu, task))) {
		if (!task)
			timeline_follow(model, cpu, event);
		span->run.fact.duration = event->time - span->run.fact.time;
		span->run.fact.handled = result_of(kind, binding, event);
		close_span(model, kind, link, MISSING_NOTHING);
	} else {
		report_lone_end(model, binding, cpu, event);
		if (span)
			close_without_end(model, kind, link);
		/* Something inside the open call has lost its begin. */
		else if (kind == KIND_SPAN && *list)
			(*list)->run.self_unknown = true;
	}
	end_search(&search, kind);
}

#define HANDLER(name, step, kind)                                                                  \
	static void name(struct model *model, const struct binding *binding,                       \
			 struct cpu_state *cpu, const struct event *event)                         \
	{                                                                                          \
		step(model, kind, binding, cpu, event);                                            \
	}

HANDLER(begin_run, begin, KIND_WORK)
HANDLER(begin_span, begin, KIND_SPAN)
HANDLER(begin_hcall, begin, KIND_HCALL)
HANDLER(end_run, end, KIND_WORK)
HANDLER(end_span, end, KIND_SPAN)
HANDLER(end_hcall, end, KIND_HCALL)

void spans_begin(struct model *model, struct cpu_state *cpu, const struct event *event,
		 const struct span_edge *edge)
{
	begin_span(model, span_edge_bind(model, edge), cpu, event);
}

/* Gives the start of a span whose own duration is in @edge. */
static int64_t measured_start(const struct span_edge *edge, const struct event *event)
{
	return edge->is_untimed ? event->time : MAX(event->time - edge->duration, 0);
}

/* Reports an end that has no begin to trust. */
static void report_lone_edge(struct model *model, const struct span_edge *edge,
			     struct cpu_state *cpu, const struct event *event)
{
	struct span_fact fact;

	span_fact_begin(&fact, model, cpu, event, edge->source);
	if (edge->duration == NO_VALUE) {
		span_fact_lacks(&fact, model, MISSING_START);
		return;
	}
	fact.time = measured_start(edge, event);
	span_fact_end(&fact, model, fact.time + edge->duration);
}

void spans_end(struct model *model, struct cpu_state *cpu, const struct event *event,
	       const struct span_edge *edge)
{
	const struct binding *binding = span_edge_bind(model, edge);
	const struct task *task = tasks_of_event(model, cpu, event);
	struct search search;
	struct span **list = start_search(&search, model, KIND_SPAN, binding, cpu, task, event);
	struct span **link = find_open(&search, list, model, KIND_SPAN, cpu, event), *span = *link;
	bool has_its_key = span;

	if (!span && edge->may_end_any)
		span = *list;
	if (span && edge->rule->repeat == REPEAT_NESTS)
		for (link = list; *link != span;)
			close_without_end(model, KIND_SPAN, link);

	struct run_fact *fact = span ? &span->run.fact : NULL;
	bool is_unbroken = span && fact->time >= seen_since(span, model, KIND_SPAN, binding->detail,
							    cpu, task);

	/* A measured span survives a gap, as long as it is known what the span is of. */
	if (span && !is_unbroken && edge->duration != NO_VALUE &&
	    (has_its_key || (fact->cpu == cpu->number && fact->time >= cpu->gap_end))) {
		fact->time = measured_start(edge, event);
		span->run.self_unknown = is_unbroken = true;
	}
	if (is_unbroken && edge->duration == NO_VALUE && edge->is_untimed) {
		close_without_end(model, KIND_SPAN, link);
	} else if (is_unbroken) {
		fact->duration =
			edge->duration == NO_VALUE ? event->time - fact->time : edge->duration;
		close_span(model, KIND_SPAN, link, MISSING_NOTHING);
	} else {
		report_lone_edge(model, edge, cpu, event);
		if (span)
			close_without_end(model, KIND_SPAN, link);
		else if (*list)
			(*list)->run.self_unknown = true;
	}
	end_search(&search, KIND_SPAN);
}

/* Takes an event that is a span by itself. If it has a duration, that leads up to the event. */
static void take_whole(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		       const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	enum class_kind kind = detail->class->kind;
	int64_t duration = field_integer(binding->fields[DURATION], event);
	struct run_fact fact;

	if (detail->rule->end && (duration < 0 || duration > event->time)) {
		report_lone_end(model, binding, cpu, event);
		return;
	}
	start_fact(&fact, binding->detail, cpu, event, span_source(model, binding, cpu, event));
	fact.time -= MAX(duration, 0);
	fact.duration = duration;
	fact.handled = result_of(kind, binding, event);
	fact.self = NO_VALUE;
	if (event->stack.depth && kind != KIND_HCALL)
		fact.stack = stacks_find(model, event);
	if (kind == KIND_WORK)
		timeline_insert(model, cpu, &fact);
	else
		fact.task = tasks_of_event(model, cpu, event)->id;
	report(model, kind, &fact);
}

/* Stands in for both ends of a run that nobody needs. */
static void pass_run(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	(void)binding;
	timeline_follow(model, cpu, event);
}

event_handler *span_handler_for(const struct model *model, const struct rule_state *state,
				bool is_end)
{
	static event_handler *const handlers[][2] = {
		[KIND_WORK] = { begin_run, end_run },
		[KIND_SPAN] = { begin_span, end_span },
		[KIND_HCALL] = { begin_hcall, end_hcall },
	};

	if (!state->rule->begin || !state->rule->end)
		return take_whole;
	return model->skips_runs && state->class->kind == KIND_WORK
		       ? pass_run
		       : handlers[state->class->kind][is_end];
}

void spans_finish(struct model *model)
{
	for (size_t i = 0; i < model->spans.rules.count; i++) {
		struct rule_state *state = model->spans.rules.items[i];

		for (size_t at = 0; at < state->by_owner.count; at++)
			while (state->by_owner.items[at])
				close_without_end(model, state->class->kind,
						  &state->by_owner.items[at]);
		for (size_t at = 0; at < state->by_hash.capacity; at++)
			for (struct span *list = state->by_hash.slots[at].value; list;)
				close_without_end(model, KIND_SPAN, &list);
	}
}

void spans_free(struct span_set *spans)
{
	for (size_t i = 0; i < spans->rules.count; i++) {
		struct rule_state *state = spans->rules.items[i];

		free(state->by_owner.items);
		map_free(&state->by_hash);
		free(state->raises_on_cpus.items);
		map_free(&state->raises);
		map_free(&state->by_pointer);
	}
	for (size_t i = 0; i < spans->all_spans.count; i++)
		buffer_free(&spans->all_spans.items[i]->key_bytes);
	free(spans->all_spans.items);
	free(spans->rules.items);
	buffer_free(&spans->key);
	buffer_free(&spans->name);
}
