#include "record/bpf/watch.h"

#include <bpf/libbpf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/date.h"
#include "base/shell.h"
#include "cli/messages.h"
#include "record/bpf/names.h"
#include "record/host/tasks.h"

/* The ring and the program stamp an event apart, and a hypervisor may stop the CPU between them. */
#define MARGIN_NS 250000000
/* A CPU keeps only its first breach, so one that ends at this time silences the CPU. */
#define MUTED UINT64_MAX

struct watch {
	const struct recording *recording;
	struct probes probes;
	struct source_names names;
	struct perf_buffer *bell;
	struct breach first; /* set by watch_stop() */
	uint64_t firings;
};

static bool is_of_tasks(const struct trigger *trigger)
{
	return !strcmp(trigger->class, WAKEUP_CLASS) || !strcmp(trigger->class, TASK_CLASS);
}

/* Gives a bit for each enum row_table whose spans the trigger limits. */
static uint16_t tables_of(const struct trigger *trigger)
{
	if (!strcmp(trigger->class, WAKEUP_CLASS))
		return 1 << ROW_WAKEUP;
	if (!strcmp(trigger->class, TASK_CLASS))
		return trigger->on_delay ? 1 << ROW_WAKEUP | 1 << ROW_PREEMPTION : 1 << ROW_TASK;
	return trigger->on_delay ? 1 << ROW_DELAY : 1 << ROW_RUN | 1 << ROW_HCALL;
}

static int add_hooks(struct hook_set *set, const struct trigger *trigger, struct error *err)
{
	bool of_tasks = is_of_tasks(trigger);
	const char *class = of_tasks ? "sched" : trigger->class;

	if (!of_tasks && hooks_add_class(set, class, err) < 0)
		return -1;
	if (of_tasks ? !plan_find_tracepoint(set->plan, "sched:sched_waking")
		     : !hooks_have_class(set, class))
		return error_set(err,
				 "the ring would lack its events: -k leaves out %s, or this kernel "
				 "has none",
				 class);
	if (of_tasks && trigger->on_delay &&
	    (hooks_add_task_event(set, ROLE_WAKING, err) < 0 ||
	     hooks_add_task_event(set, ROLE_BIRTH, err) < 0))
		return -1;
	return of_tasks || hooks_have_task_runs(set) ? hooks_add_task_event(set, ROLE_SWITCH, err)
						     : 0;
}

static bool times_it(const struct hook_set *set, const struct hook *hook,
		     const struct trigger *trigger)
{
	if (!hook->kind)
		return hook->role == ROLE_SWITCH && is_of_tasks(trigger);

	const struct work_kind *kind = &set->kinds.items[hook->kind];

	if (strcmp(kind->class, trigger->class) != 0)
		return false;
	if (trigger->on_delay)
		return hook->role == ROLE_ENTRY && kind->has_delay;
	return hook->role == ROLE_EXIT || hook->role == ROLE_WHOLE_RUN ||
	       hook->role == ROLE_HCALL_EXIT;
}

static const struct symbol *find_function(const struct symtab *symbols, const char *name)
{
	for (size_t i = 0; i < symbols->symbols.count; i++)
		if (!strcmp(symbols->symbols.items[i].name, name))
			return &symbols->symbols.items[i];
	return NULL;
}

/* Gives false if nothing of that kind can have the name. @kind is NULL for a task. */
static bool set_match(const struct watch *watch, const struct work_kind *kind, const char *name,
		      struct limit *limit)
{
	const struct hook_set *set = &watch->probes.set;
	union handler_name handler = { 0 };
	const struct symbol *function;
	int64_t number;

	if (!*name)
		return true;
	if ((!kind || kind->has_number) && parse_integer(name, &number)) {
		limit->match = MATCH_NUMBER;
		limit->value = (uint64_t)number;
		return true;
	}
	if (!kind) {
		limit->match = MATCH_TASK_NAME;
		memcpy(limit->task_name, name, MIN(strlen(name), TASK_NAME_SIZE - 1));
		return true;
	}
	switch (kind->naming) {
	case NAMED_BY_HANDLER:
		snprintf(handler.text, sizeof(handler.text), "%s", name);
		limit->match = MATCH_WHAT;
		limit->value = hash_name(&handler);
		return true;
	case NAMED_BY_FUNCTION:
		function = find_function(&watch->names.symbols, name);
		limit->match = MATCH_WHAT;
		limit->value = function ? function->address : 0;
		return function;
	case NAMED_BY_FORMAT:
		limit->match = MATCH_NUMBER;
		for (size_t i = 0; i < set->softirq_name_count; i++) {
			limit->value = set->softirq_names[i].value;
			if (!strcmp(set->softirq_names[i].name, name))
				return true;
		}
		return false;
	default:
		return kind->naming == NAMED_BY_EVENT && !strcmp(kind->event_stem, name);
	}
}

static int set_limits(struct watch *watch, const struct trigger *trigger, uint32_t index,
		      struct error *err)
{
	struct hook_set *set = &watch->probes.set;
	bool is_timed = false, is_set = false;
	uint16_t tables = tables_of(trigger);

	for (size_t i = 0; i < set->hooks.count; i++) {
		struct hook *hook = &set->hooks.items[i].hook;
		struct limit limit = { .ns = (uint64_t)trigger->ns,
				       .tables = tables,
				       .trigger = index };

		hook->interval_ns = INT64_MAX;
		hook->parks_runs = hooks_have_task_runs(set);
		hook->times_tasks |= hook->role == ROLE_SWITCH && tables >> ROW_TASK & 1;
		hook->times_wakeups |= tables >> ROW_WAKEUP & 1;
		hook->times_preemptions |= tables >> ROW_PREEMPTION & 1;
		if (!times_it(set, hook, trigger))
			continue;
		is_timed = true;
		if (set_match(watch, hook->kind ? &set->kinds.items[hook->kind] : NULL,
			      trigger->name, &limit)) {
			hook->limits[hook->limit_count++] = limit;
			is_set = true;
		}
	}
	if (!is_timed)
		return error_set(err, "the ring would lack the events that raise a %s",
				 trigger->class);
	if (!is_set && !strcmp(trigger->class, "hcall"))
		return error_set(err, "give the hcall's opcode, from kwork-analyze hcall -l --csv");
	return is_set ? 0
		      : error_set(err, "this kernel has no %s named '%s'", trigger->class,
				  trigger->name);
}

/* The kernel keeps 15 bytes of a name, and /proc adds a worker's latest queue to its name. */
static bool is_task_name(const char *comm, const char *name)
{
	size_t size = MIN(strlen(name), TASK_NAME_SIZE - 1);

	return !strncmp(comm, name, size) &&
	       (!comm[size] || size == TASK_NAME_SIZE - 1 ||
		(!strncmp(comm, "kworker/", strlen("kworker/")) && strchr("-+", comm[size])));
}

/* It is no error, since such a task may yet start. */
static void warn_of_absent_task(const struct options *options, const struct trigger *trigger)
{
	SCOPED(scoped_free) task_list tasks = { 0 };
	const char *name = trigger->name;
	struct error ignored;
	int64_t tid;
	bool is_tid = parse_integer(name, &tid);

	if (!is_of_tasks(trigger) || !*name || !system_has_global_pids() ||
	    (options->command && is_task_name(basename(options->command[0]), name)) ||
	    tasks_list_all(&tasks, &ignored) < 0)
		return;
	for (size_t i = 0; i < tasks.count; i++)
		if (is_tid ? tasks.items[i].tid == tid : is_task_name(tasks.items[i].comm, name))
			return;
	note("warning: no task has the %s '%s' now, so '%s' can fire only if one starts",
	     is_tid ? "tid" : "name", name, trigger->text);
}

static int set_up(struct watch *watch, struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	const struct trigger *triggers = options->triggers;
	bool has_names = false;

	if (!recording->plan->tracepoints.folder)
		return error_set(err, "--trigger needs the events of a class: give -k");
	if (hooks_start(&watch->probes.set, recording->plan, err) < 0)
		return -1;
	for (size_t i = 0; i < options->trigger_count; i++) {
		has_names |= triggers[i].name[0] != '\0';
		if (add_hooks(&watch->probes.set, &triggers[i], err) < 0)
			return error_prefix(err, "--trigger '%s'", triggers[i].text);
	}
	if (has_names)
		names_update_symbols(&watch->names);
	for (size_t i = 0; i < options->trigger_count; i++)
		if (set_limits(watch, &triggers[i], (uint32_t)i, err) < 0)
			return error_prefix(err, "--trigger '%s'", triggers[i].text);
	if (probes_attach(&watch->probes, options, recording->cpus.highest, err) < 0)
		return error_prefix(err, "--trigger needs BPF");
	for (size_t i = 0; i < options->trigger_count; i++)
		warn_of_absent_task(options, &triggers[i]);
	watch->bell = perf_buffer__new(watch->probes.maps[MAP_BELL], 1, NULL, NULL, NULL, NULL);
	if (!watch->bell)
		return error_errno(err, "--trigger cannot open its perf events");
	for (size_t i = 0; i < perf_buffer__buffer_cnt(watch->bell); i++)
		if (perf_buffer__buffer_fd(watch->bell, i) >= 0)
			recording_watch(recording, perf_buffer__buffer_fd(watch->bell, i));
	return 0;
}

struct watch *watch_open(struct recording *recording, struct error *err)
{
	struct watch *watch = allocate(1, sizeof(*watch));

	watch->recording = recording;
	watch->names.probes = &watch->probes;
	if (set_up(watch, recording, err) == 0)
		return watch;
	watch_close(watch);
	return NULL;
}

void watch_start(struct watch *watch)
{
	if (!watch)
		return;
	for (uint32_t cpu = 0; cpu < watch->probes.cpu_count; cpu++)
		if (!options_want_cpu(watch->recording->options, (int)cpu))
			watch->probes.cpus[cpu].breach.end = MUTED;
	probes_set_window(&watch->probes, clock_ns(CLOCK_MONOTONIC), INT64_MAX);
}

bool watch_has_fired(struct watch *watch)
{
	for (uint32_t cpu = 0; watch && cpu < watch->probes.cpu_count; cpu++)
		if (watch->probes.cpus[cpu].breach.end &&
		    watch->probes.cpus[cpu].breach.end != MUTED)
			return true;
	return false;
}

void watch_stop(struct watch *watch)
{
	if (!watch)
		return;
	watch->first.end = 0;
	for (uint32_t cpu = 0; cpu < watch->probes.cpu_count; cpu++) {
		const struct breach breach = watch->probes.cpus[cpu].breach;

		if (breach.end && breach.end != MUTED &&
		    (!watch->first.end || breach.end < watch->first.end))
			watch->first = breach;
	}
	watch->firings += watch->first.end != 0;
}

uint64_t watch_firings(const struct watch *watch)
{
	return watch ? watch->firings : 0;
}

static void print_command(struct buffer *command, const char *purpose, const char *path)
{
	buffer_put_text(command, " ");
	shell_put_path(command, path ? path : "FILE");
	note("%s: kwork-analyze %s", purpose, buffer_text(command));
	buffer_free(command);
}

static void print_commands(const struct breach *breach, const struct trigger *trigger,
			   const struct summary_row *source, const char *path)
{
	uint64_t middle = breach->start + (breach->end - breach->start) / 2;
	struct buffer explain = { 0 }, list = { 0 };

	buffer_put_text(&explain, "explain");
	if (trigger->on_delay)
		buffer_printf(&explain, " -k %s", trigger->class);
	if (is_of_tasks(trigger) && trigger->on_delay) {
		buffer_printf(&explain, " -t %" PRIu32, breach->source.number);
	} else if (trigger->on_delay && *source->name) {
		buffer_put_text(&explain, " -n ");
		shell_put_word(&explain, source->name);
	}
	buffer_printf(&explain, " -C %u --at " SECONDS_FORMAT, breach->source.cpu, SECONDS(middle));
	if (!trigger->on_delay) {
		if (!strcmp(trigger->class, "hcall"))
			buffer_printf(&list, "hcall -L --hcall %" PRIu32, breach->source.number);
		else if (is_of_tasks(trigger))
			buffer_printf(&list, "sched-timehist -t %" PRIu32, breach->source.number);
		else
			buffer_printf(&list, "timehist -k %s --min %" PRId64 "ns", trigger->class,
				      trigger->ns / 2);
		buffer_printf(&list, " -C %u --time " SECONDS_FORMAT "," SECONDS_FORMAT,
			      breach->source.cpu,
			      SECONDS(breach->start - MIN(breach->start, MARGIN_NS)),
			      SECONDS(breach->end + MARGIN_NS));
		print_command(&list, "to see it", path);
	}
	print_command(&explain, trigger->on_delay ? "to see why" : "to see what it held up", path);
}

static void print_breach(struct watch *watch, const char *path)
{
	const struct breach *breach = &watch->first;
	const struct trigger *trigger = &watch->recording->options->triggers[breach->trigger];
	struct summary_row source = { .name = breach->task_name, .number = breach->source.number };
	SCOPED(buffer_free) struct buffer subject = { 0 };
	const char *verb = breach->source.table == ROW_PREEMPTION ? "was preempted for"
			   : trigger->on_delay			  ? "waited"
								  : "ran for";

	if (!is_of_tasks(trigger)) {
		names_update_symbols(&watch->names);
		names_describe(&watch->names, &breach->source, &source);
	}
	buffer_put_text(&subject, is_of_tasks(trigger) ? "task" : trigger->class);
	if (*source.name) {
		buffer_put_text(&subject, " ");
		shell_put_word(&subject, source.name);
	}
	if (source.number != NO_VALUE)
		buffer_printf(&subject, " (%" PRId64 ")", source.number);
	note("'%s' fired: %s %s %.3f ms on CPU %u, from " SECONDS_FORMAT, trigger->text,
	     buffer_text(&subject), verb, (double)(breach->end - breach->start) / 1e6,
	     breach->source.cpu, SECONDS(breach->start));
	print_commands(breach, trigger, &source, path);
}

void watch_print(struct watch *watch, const char *path)
{
	if (!watch)
		return;

	uint64_t overflows = 0, wanted = watch->recording->options->firings;

	for (uint32_t cpu = 0; cpu < watch->probes.cpu_count; cpu++)
		overflows += watch->probes.cpus[cpu].overflows;
	if (overflows)
		note("%" PRIu64 " events found a BPF map full, so a breach may have gone unseen",
		     overflows);
	if (watch->first.end)
		print_breach(watch, path);
	if (!watch->firings)
		note("no trigger fired");
	else if (wanted > 1)
		note("fired %" PRIu64 " of %" PRIu64 " times", watch->firings, wanted);
}

/*
 * One spike often breaches on several CPUs or in several tasks, and a save can hold tasks up. So
 * only a run or wait that begins after the save can fire again.
 */
void watch_resume(struct watch *watch, const char *path)
{
	if (!watch)
		return;
	perf_buffer__consume(watch->bell);
	watch->probes.control->resumed = (uint64_t)clock_ns(CLOCK_MONOTONIC);
	for (uint32_t cpu = 0; cpu < watch->probes.cpu_count; cpu++)
		if (watch->probes.cpus[cpu].breach.end != MUTED)
			watch->probes.cpus[cpu].breach.end = 0;
	print_breach(watch, path);
}

void watch_close(struct watch *watch)
{
	if (!watch)
		return;
	perf_buffer__free(watch->bell);
	names_free(&watch->names);
	probes_close(&watch->probes);
	free(watch);
}
