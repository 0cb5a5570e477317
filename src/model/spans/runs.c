#include "model/spans/runs.h"

#include <fnmatch.h>

#include "model/spans/run_binding.h"
#include "model/stacks.h"

/* Far deeper than any kernel nests. Beyond it, the oldest entry has lost its exit. */
#define MOST_OPEN_RUNS 32

/* In place: a struct that is built and then copied stalls the CPU. */
static inline void start_fact(struct run_fact *fact, const struct run_class *class,
			      const struct cpu_state *cpu, int64_t time, int64_t source)
{
	fact->time = time;
	fact->cpu = known_or_none(cpu->number);
	fact->source = source;
	fact->level = class->level;
	fact->missing = MISSING_NOTHING;
	fact->self = 0;
	fact->duration = fact->task = fact->handled = fact->stack = NO_VALUE;
	fact->delay = fact->last_delay = fact->raiser = NO_VALUE;
}

/* Reports the run that @link points to, and takes it off its list. */
static inline void close_run(struct model *model, struct run **link, enum missing_end missing)
{
	struct run *run = *link;

	timeline_leave(run);
	run->fact.missing = missing;
	if (missing || run->self_unknown)
		run->fact.self = NO_VALUE;
	model_emit(model, FACT_RUN, &run->fact);
	*link = run->next_open;
	run->next_open = model->free_runs;
	model->free_runs = run;
}

/* The link to the open run of that class and key, or to the NULL at the end. */
static inline struct run **find_open(struct model *model, struct run **link,
				     const struct run_class *class, uint64_t key)
{
	for (unsigned depth = 0; *link; link = &(*link)->next_open) {
		if ((*link)->class == class && (*link)->key == key)
			break;
		if (unlikely(++depth == MOST_OPEN_RUNS && !(*link)->next_open)) {
			close_run(model, link, MISSING_END);
			break;
		}
	}
	return link;
}

static int64_t was_handled(const struct binding *binding, const struct event *event)
{
	int64_t result = field_integer(binding->fields[HANDLED], event);

	return result == NO_VALUE ? NO_VALUE : result != 0;
}

static void on_entry(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	const struct run_class *class = ((const struct run_binding *)binding->detail)->class;
	struct task *task = timeline_follow(model, cpu, event);
	struct run **list = class->per_task ? &task->open_runs : &cpu->open_runs;
	uint64_t key = (uint64_t)field_integer(binding->fields[KEY], event);
	struct run **stale = find_open(model, list, class, key);

	if (unlikely(*stale))
		close_run(model, stale, MISSING_END);

	struct run *run = model->free_runs ? model->free_runs : model_alloc(model, sizeof(*run));

	if (unlikely(!run))
		return;
	model->free_runs = run->next_open;
	start_fact(&run->fact, class, cpu, event->time, run_source(model, binding, event));
	run->fact.task = task->id;
	run->class = class;
	run->key = key;
	run->expiry = NO_VALUE;
	run->left_cpu = run->self_unknown = false;
	run->next_open = *list;
	*list = run;
	if (event->stack.depth)
		run->fact.stack = stacks_find(model, event);
	if (class->raise_rule)
		raises_consume(model, binding, cpu, event, run);
	/* Most hrtimers run in a hard irq, which the trace need not have as a run of its own. */
	if (class->raise_rule == RAISE_EXPIRY && level_from_flags(event) == LEVEL_HARDIRQ)
		run->fact.level = LEVEL_HARDIRQ;
	timeline_enter(task, run);
}

static void put_lone_exit(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	const struct run_class *class = ((const struct run_binding *)binding->detail)->class;
	struct run_fact fact;

	start_fact(&fact, class, cpu, event->time, run_source(model, binding, event));
	fact.task = class->level == LEVEL_TASK ? timeline_follow(model, cpu, event)->id
					       : timeline_follow_blind(model, cpu, event)->id;
	fact.missing = MISSING_START;
	fact.self = NO_VALUE;
	fact.handled = was_handled(binding, event);
	model_emit(model, FACT_RUN, &fact);
}

static void on_exit_event(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	const struct run_class *class = ((const struct run_binding *)binding->detail)->class;
	struct run **list =
		class->per_task ? &timeline_follow(model, cpu, event)->open_runs : &cpu->open_runs;
	struct run **link =
		find_open(model, list, class, (uint64_t)field_integer(binding->fields[KEY], event));
	struct run *run = *link;

	if (likely(run) && run->fact.time >= (class->per_task && run->left_cpu ? model->any_gap_end
									       : cpu->gap_end)) {
		if (!class->per_task)
			timeline_follow(model, cpu, event);
		run->fact.duration = event->time - run->fact.time;
		run->fact.handled = was_handled(binding, event);
		close_run(model, link, MISSING_NOTHING);
		return;
	}
	put_lone_exit(model, binding, cpu, event);
	if (run)
		close_run(model, link, MISSING_END);
}

static void on_whole_run(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			 const struct event *event)
{
	const struct run_class *class = ((const struct run_binding *)binding->detail)->class;
	int64_t duration = field_integer(binding->fields[DURATION], event);

	if (duration < 0 || duration > event->time) {
		put_lone_exit(model, binding, cpu, event);
		return;
	}

	struct run_fact fact;

	start_fact(&fact, class, cpu, event->time - duration, run_source(model, binding, event));
	fact.duration = duration;
	fact.handled = was_handled(binding, event);
	if (event->stack.depth)
		fact.stack = stacks_find(model, event);
	timeline_insert(model, cpu, &fact);
	model_emit(model, FACT_RUN, &fact);
}

bool run_event_matches(const struct event_type *type, const char *pattern)
{
	if (!pattern || !strchr(pattern, '*'))
		return pattern && event_type_is(type, pattern);
	if (type->system)
		return !fnmatch(pattern, type->full_name, 0);
	/* With no system to go by, x86's vectors are known by their one field. */
	return !fnmatch(strchr(pattern, ':') + 1, type->name, 0) &&
	       event_type_field(type, "vector", FIELD_INTEGER) && !strstr(type->name, "kvm");
}

void runs_bind(struct model *model, const struct event_type *type, struct binding *binding)
{
	for (size_t i = 0; i < RUN_CLASS_ROWS; i++) {
		const struct run_class *class = &run_classes[i];
		bool is_raise = run_event_matches(type, class->raise);
		bool is_entry = run_event_matches(type, class->entry);
		struct run_binding *detail;

		if (!is_raise && !is_entry && !run_event_matches(type, class->exit))
			continue;
		binding->fields[KEY] = event_type_field(type, class->key, FIELD_INTEGER);
		if ((class->key && !binding->fields[KEY]) ||
		    !(binding->detail = detail = model_alloc(model, sizeof(*detail))))
			return;
		detail->class = class;
		detail->state = &model->classes[i];
		binding->fields[HANDLED] = event_type_field(type, class->handled, FIELD_INTEGER);
		binding->fields[DURATION] = event_type_field(type, class->duration, FIELD_INTEGER);
		binding->fields[TIMER_CLOCK] =
			event_type_field(type, is_raise ? "expires" : "now", FIELD_INTEGER);
		run_source_bind(model, type, binding);
		binding->handle = is_raise	    ? raises_add
				  : is_entry	    ? on_entry
				  : class->duration ? on_whole_run
						    : on_exit_event;
		return;
	}
}

void runs_finish(struct model *model)
{
	for (size_t i = 0; i < model->cpus.count; i++) {
		struct cpu_state *cpu = model->cpus.items[i];

		while (cpu && cpu->open_runs)
			close_run(model, &cpu->open_runs, MISSING_END);
		while (cpu && cpu->stranger->open_runs)
			close_run(model, &cpu->stranger->open_runs, MISSING_END);
	}
	for (size_t i = 0; i < model->tasks.all.count; i++)
		while (model->tasks.all.items[i]->open_runs)
			close_run(model, &model->tasks.all.items[i]->open_runs, MISSING_END);
}
