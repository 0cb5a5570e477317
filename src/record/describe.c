#include "record/describe.h"

#include <ctype.h>
#include <stdlib.h>

#include "record/host/machine.h"
#include "record/host/tasks.h"

static int state(const struct recording *recording, const struct buffer *text, struct error *err)
{
	return text->size ? journal_add_buffer(recording->journal, JOURNAL_STATEMENT, 0, text, err)
			  : 0;
}

static int state_cover(const struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	const struct planned_event *switches =
		plan_find_tracepoint(recording->plan, "sched:sched_switch");
	bool is_filtered = switches && switches->filter;
	struct stated_cover cover = {
		.cpus = options->cpus.highest < 0 ? NULL : &options->cpus,
		.tasks = options->pids.count || is_filtered ? TASKS_SOME : TASKS_ALL,
	};
	SCOPED(scoped_free) task_list threads = { 0 };
	struct error has_ended;

	/*
	 * Behind a filter no task is known to be whole, and in a container our tids are not those
	 * of the trace.
	 */
	if (options->pids.count && !is_filtered && system_has_global_pids()) {
		cover.follows_children = true;
		tasks_list_chosen(options, &threads, &has_ended);
	}
	for (size_t i = 0; i < threads.count; i++)
		*array_push(&cover.tids) = threads.items[i].tid;

	int status = journal_add_cover(recording->journal, &cover, err);

	free(cover.tids.items);
	return status;
}

/* A stated event that is absent did not happen, so one that is filtered or thinned is left out. */
static void put_events(struct buffer *out, const struct recording *recording)
{
	const struct plan *plan = recording->plan;

	for (size_t i = 0; i < plan->events.count; i++) {
		const struct planned_event *event = &plan->events.items[i];

		if (event->tracepoint && !event->filter && !event->attr.freq &&
		    event->attr.sample_period == 1)
			statement_put_event(out, event->tracepoint);
	}
	for (size_t i = 0; plan->tracer && plan->tracer->events[i]; i++)
		statement_put_event(out, plan->tracer->events[i]);
	if (recording->markers.route)
		statement_put_event(out, MARKER_EVENT);
}

int describe_recording(const struct recording *recording, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	/* A summary lists the events of its own hooks. */
	if (!recording->options->sums)
		put_events(&text, recording);
	machine_put_boot_id(&text);
	if (state_cover(recording, err) < 0)
		return -1;
	return state(recording, &text, err);
}

int describe_machine(const struct recording *recording, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	const struct options *options = recording->options;

	machine_put_devices(&text, options->sysfs);
	machine_put_idle_states(&text, options->sysfs);
	if (options->ring_size)
		statement_put_cgroups_are_late(&text);
	machine_put_cgroups(&text);
	return state(recording, &text, err);
}

/* Looking at every task shows in the trace, so it is done only where a CPU may be left alone. */
static bool may_have_silent_cpus(const struct options *options)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const char *isolated = read_text(&arena, "%s/devices/system/cpu/isolated", options->sysfs);
	const char *tickless = read_text(&arena, "%s/devices/system/cpu/nohz_full", options->sysfs);

	return options->cpus.highest >= 0 || (isolated && isdigit(*isolated)) ||
	       (tickless && isdigit(*tickless));
}

int describe_start(struct recording *recording, int64_t now, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	const struct options *options = recording->options;

	if (now != NO_VALUE)
		statement_put_wall_clock(&text, clock_ns(CLOCK_REALTIME) - now);
	if (!options->sums && !options->ring_size && !options->pids.count &&
	    may_have_silent_cpus(options))
		recording->knows_contenders = machine_list_contenders(&recording->contenders);
	return state(recording, &text, err);
}

int describe_period(const struct recording *recording, int64_t start, int64_t end,
		    struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (start != NO_VALUE && end != NO_VALUE && !recording->options->sums)
		statement_put_period(&text, start, end);
	for (int cpu = 0; recording->knows_contenders && cpu <= recording->cpus.highest; cpu++)
		if (cpu_list_has(&recording->cpus, cpu))
			machine_put_holder(&text, cpu, &recording->contenders);
	return state(recording, &text, err);
}
