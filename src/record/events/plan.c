#include "record/events/plan.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/events/syntax.h"

#define DEFAULT_FREQUENCY 4000

/* perf wakes its reader through irq_work, so the kernel refuses to sample that vector's exit. */
#define BEYOND_PERF "irq_vectors:irq_work_*"

const struct planned_event *plan_find_tracepoint(const struct plan *plan, const char *tracepoint)
{
	for (size_t i = 0; tracepoint && i < plan->events.count; i++) {
		const struct planned_event *event = &plan->events.items[i];

		if (event->tracepoint && is_sampled(event) &&
		    !strcmp(event->tracepoint, tracepoint))
			return event;
	}
	return NULL;
}

bool plan_names_data(const struct plan *plan)
{
	return plan_find_tracepoint(plan, "lock:contention_begin");
}

static void add_class_event(struct plan *plan, const char *name)
{
	if (plan_find_tracepoint(plan, name) || (plan->uses_perf && !fnmatch(BEYOND_PERF, name, 0)))
		return;
	*array_push(&plan->events) = (struct planned_event){
		.name = name,
		.tracepoint = name,
		.attr.type = PERF_TYPE_TRACEPOINT,
		.group_size = 1,
	};
}

/* Adds the matches of the first choice in @pattern that has any, and tells whether one had. */
static bool add_class_pattern(struct plan *plan, const char *pattern)
{
	const name_list *names = &plan->tracepoints.names;
	bool found = false;

	for (char *choices = arena_strdup(&plan->arena, pattern); choices && !found;) {
		const char *glob = strsep(&choices, "|");
		size_t fixed = strcspn(glob, "*");

		for (size_t i = 0; i < names->count; i++) {
			if (!strncmp(glob, names->items[i], fixed) &&
			    !fnmatch(glob, names->items[i], 0)) {
				add_class_event(plan, names->items[i]);
				found = true;
			}
		}
	}
	return found;
}

/* Tells whether the kernel has the events that make up @class, and not only those that help. */
static bool add_class_events(struct plan *plan, const struct work_class *class)
{
	size_t helpers = 0;
	const char *pattern;
	bool is_present = false;

	while (class->kind == KIND_SPAN && class->more_events && class->more_events[helpers])
		helpers++;
	for (size_t at = helpers; (pattern = class_event(class, at)); at++)
		is_present |= add_class_pattern(plan, pattern);
	for (size_t at = 0; is_present && at < helpers; at++)
		add_class_pattern(plan, class_event(class, at));
	return is_present;
}

static int add_tracer(struct plan *plan, const struct tracer *tracer, bool is_optional,
		      struct error *err)
{
	const struct tracer *both = tracer_for_both(plan->tracer, tracer);
	bool is_present = folder_has_tracer(plan->tracepoints.folder, tracer->name);

	if (tracer->takes_functions && !plan->options->functions.count)
		return error_usage(err, "the class function needs the functions to follow, as in "
					"--function 'vfs_*'");
	if (!is_present && is_optional)
		return 0;
	if (!is_present)
		return error_set(err,
				 "this kernel has no tracer %s for the class %s: use one built "
				 "with %s, or leave the class out",
				 tracer->name, tracer->class_name, tracer->config);
	if (plan->uses_perf)
		return error_usage(err, "the class %s needs the ftrace back end: leave out %s",
				   tracer->class_name,
				   plan->needs_perf ? plan->needs_perf : "--backend perf");
	if (!both)
		return error_usage(err,
				   "the classes %s and %s need a tracer each: start a second "
				   "recorder for one of them",
				   plan->tracer->class_name, tracer->class_name);
	plan->tracer = both;
	return 0;
}

/* Markers alone would leave new tasks with no name, so these come with them. */
static void add_markers(struct plan *plan, bool is_named)
{
	plan->markers = is_named ? MARKERS_NAMED : MARKERS_BY_DEFAULT;
	add_class_pattern(plan, "task:task_newtask");
	add_class_pattern(plan, "task:task_rename");
}

static int add_class(struct plan *plan, const struct class_list *classes, size_t index,
		     struct error *err)
{
	const struct work_class *class = classes->items[index];
	const struct tracer *tracer = tracer_of_class(class->name);
	bool is_optional = classes->is_optional[index];

	if (add_class_events(plan, class) && !tracer)
		return 0;
	if (tracer)
		return add_tracer(plan, tracer, is_optional, err);
	if (class == class_find("marker")) {
		if (!plan->options->sums)
			add_markers(plan, classes->is_named[index]);
		return 0;
	}
	if (is_optional)
		return 0;
	return error_set(err,
			 "this kernel has no tracepoints for the class %s, such as %s: %sleave it "
			 "out of -k",
			 class_recorder_name(class),
			 class->rules && class->rules->begin ? class->rules->begin
							     : class_event(class, 0),
			 class == class_find("kvm") ? "load KVM's module, or " : "");
}

static int add_classes(struct plan *plan, struct error *err)
{
	const struct options *options = plan->options;
	struct class_list classes = options->classes;

	if (!options->classes_given)
		class_list_add_defaults(&classes, USE_RECORDING);
	if (options->functions.count)
		class_list_add(&classes, class_find("function"), false);
	if (classes.count && tracepoints_load(&plan->tracepoints, options->tracefs, err) < 0)
		return -1;
	for (size_t i = 0; i < classes.count; i++)
		if (add_class(plan, &classes, i, err) < 0)
			return -1;
	if (!plan->events.count && !plan->tracer && plan->markers != MARKERS_NAMED)
		return error_set(err, "this kernel has no tracepoints for any class: name events "
				      "with -e, from --list");
	return 0;
}

static bool is_occurrence(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config != PERF_COUNT_SW_CPU_CLOCK &&
	       attr->config != PERF_COUNT_SW_TASK_CLOCK;
}

/* A tracepoint is recorded at every hit whatever -F and -c say, or entries would not pair. */
static void set_rate(const struct options *options, struct planned_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (!is_sampled(event)) {
		attr->freq = false;
		attr->sample_period = 0;
	} else if (attr->sample_period) {
		return;
	} else if (!event->tracepoint && (options->period || options->frequency)) {
		attr->freq = options->frequency != 0;
		attr->sample_period = attr->freq ? options->frequency : options->period;
	} else if (event->tracepoint || is_occurrence(attr)) {
		attr->sample_period = 1;
	} else {
		attr->freq = true;
		attr->sample_freq = DEFAULT_FREQUENCY;
	}
}

int plan_make(struct plan *plan, const struct options *options, struct error *err)
{
	bool any_rate_applies = false;

	*plan = (struct plan){ .options = options };
	for (size_t i = 0; i < options->events.count; i++)
		if (syntax_add_request(plan, &options->events.items[i], err) < 0)
			return error_prefix(err, "-e '%s'", options->events.items[i].text);
	plan->uses_perf =
		plan->needs_perf || (options->backend && !strcmp(options->backend, "perf"));
	if (add_classes(plan, err) < 0)
		return -1;
	for (size_t i = 0; i < plan->events.count; i++) {
		set_rate(options, &plan->events.items[i]);
		any_rate_applies |= !plan->events.items[i].tracepoint;
	}
	if ((options->frequency || options->period) && !any_rate_applies)
		return error_usage(err,
				   "-F and -c apply to software and PMU events: add one with -e");
	return 0;
}

int plan_add_formats(const struct plan *plan, struct tracing_metadata *meta, struct error *err)
{
	for (size_t i = 0; i < plan->events.count; i++) {
		const char *name = plan->events.items[i].tracepoint;
		size_t first = 0;

		while (plan->events.items[first].tracepoint != name)
			first++;
		if (name && first == i &&
		    tracepoint_add_format(&plan->tracepoints, name, meta, err) < 0)
			return -1;
	}
	for (size_t i = 0; plan->tracer && plan->tracer->events[i]; i++)
		if (tracepoint_add_format(&plan->tracepoints, plan->tracer->events[i], meta, err) <
		    0)
			return -1;
	return 0;
}

static void print_event(const struct planned_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	printf("%s%s", event->group_size ? "" : "  ", event->name);
	if (!event->tracepoint)
		printf(" type=%" PRIu32 " config=0x%" PRIx64, attr->type, (uint64_t)attr->config);
	if (attr->config1)
		printf(" config1=0x%" PRIx64, (uint64_t)attr->config1);
	if (attr->config2)
		printf(" config2=0x%" PRIx64, (uint64_t)attr->config2);
	if (attr->sample_period && (!event->tracepoint || attr->sample_period != 1))
		printf(" %s=%" PRIu64, attr->freq ? "freq" : "period",
		       (uint64_t)attr->sample_period);
	printf("%s%s%s%s", attr->exclude_user ? " exclude_user" : "",
	       attr->exclude_kernel ? " exclude_kernel" : "", attr->pinned ? " pinned" : "",
	       event->reads_counters ? " read" : "");
	if (attr->precise_ip)
		printf(" precise=%u", (unsigned)attr->precise_ip);
	if (event->filter)
		printf(" filter=%s", event->filter);
	putchar('\n');
}

void plan_print(const struct plan *plan, const char *backend)
{
	printf("back end: %s\n", backend);
	for (size_t i = 0; i < plan->events.count; i++)
		print_event(&plan->events.items[i]);
	if (plan->markers)
		puts(MARKER_EVENT);
	if (plan->tracer)
		printf("tracer: %s\n", plan->tracer->name);
	for (size_t i = 0; i < plan->options->functions.count; i++)
		printf("  %s\n", plan->options->functions.items[i]);
}

void plan_free(struct plan *plan)
{
	free(plan->events.items);
	tracepoints_free(&plan->tracepoints);
	pmus_free(&plan->pmus);
	arena_free(&plan->arena);
}
