/* The first reading learns which events, tasks, gaps and sizes the output will have. */
#include <stdlib.h>

#include "base/suggest.h"
#include "convert/conversion.h"
#include "formats/statement.h"

/* Past this, the list would not fit its section, and the marks among the events must do. */
#define LONGEST_GAP_LIST (LIMIT_SECTION_SIZE / 2)

static struct sample_series *add_series(struct survey *survey, const struct event *event)
{
	struct sample_series *series = arena_alloc(&survey->arena, sizeof(*series));

	series->type = event->type;
	for (size_t i = 0; i < survey->series.count; i++)
		series->repeat += survey->series.items[i]->type == event->type;
	map_put(&survey->series_by_key, series_key(event), series);
	*array_push(&survey->series) = series;
	return series;
}

struct sample_series *survey_series(const struct survey *survey, const struct event *event,
				    struct error *err)
{
	struct sample_series *series = map_get(&survey->series_by_key, series_key(event));

	if (!series)
		error_format(err, "the trace changed while it was read");
	return series;
}

static void note_counters(struct survey *survey, struct sample_series *series,
			  const struct event_counters *counters)
{
	series->counts_per_thread = counters->per_thread;
	survey->has_counter_times |= counters->enabled_ns != NO_VALUE;
	array_extend_to(&series->members, counters->count);
	for (uint32_t i = 0; i < counters->count; i++) {
		const struct counter_value *value = &counters->values[i];

		series->members.items[i] = value->type;
		if (map_get(&survey->counter_ids, value->id))
			continue;
		map_put(&survey->counter_ids, value->id, series);
		*array_push(&series->member_ids) = (struct member_id){ i, value->id };
	}
}

static void note_sample(struct survey *survey, const struct event *event)
{
	struct sample_series *series = map_get(&survey->series_by_key, series_key(event));

	if (!series)
		series = add_series(survey, event);
	series->count++;
	series->has_stacks |= event->stack.depth > 0;
	series->has_payloads |= event->payload_size > 0;
	survey->has_user_addresses |=
		event->in_user || event->stack.depth > event->stack.kernel_depth;
	survey->largest_payload = MAX(survey->largest_payload, event->payload_size);
	survey->deepest_stack = MAX(survey->deepest_stack, event->stack.depth);
	if (event->counters)
		note_counters(survey, series, event->counters);
}

/*
 * Both formats mark a loss only by the events around it, which would widen a gap whose bounds were
 * records that the output lacks. So the gaps are also listed as they are.
 */
static void note_gap(struct survey *survey, const struct convert_options *options,
		     const struct event *event)
{
	/* Throttling pauses only samples that a trace.dat does not take. */
	if (survey->statement.size < LONGEST_GAP_LIST &&
	    (event->gap.cause != GAP_THROTTLED || options->format == CONVERT_TO_PERF))
		statement_put_gap(&survey->statement,
				  &(struct stated_gap){ event->time, event->cpu, event->gap });
}

/* A perf.data lists the events that were enabled, but a trace.dat has no place for that. */
static void state_events(struct survey *survey, const struct convert_options *options)
{
	const struct type_table *type_table = &survey->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++) {
		const struct event_type *type = type_table->types.items[i];

		if (type->recorded && type->is_tracepoint && cut_keeps_type(options, type))
			statement_put_event(&survey->statement, type->full_name);
	}
}

/* The output may lack the forks, moves and samples that tell a task's cgroup. */
static void state_cgroups(struct survey *survey)
{
	const struct cgroup_set *cgroups = &survey->model->cgroups;

	cgroups_settle(survey->model);
	for (size_t i = 0; i < cgroups->memberships.count; i++) {
		const struct membership *each = &cgroups->memberships.items[i];

		statement_put_move(&survey->statement, each->task->tid,
				   MAX(each->start, each->task->fork_time), each->path);
	}
}

/* A holder counts only for a CPU with no event, so only the end of the input can vouch for it. */
static void state_silence(struct survey *survey, const struct selection *selection)
{
	const struct stated_machine *stated = &survey->trace->info.stated;
	int64_t start = MAX(stated->period_start, selection->from);
	int64_t end = MIN(stated->period_end, selection->to);

	if (start < end)
		statement_put_period(&survey->statement, start, end);
	for (size_t i = 0; !survey->cut.has_stopped_early && i < stated->holders.count; i++)
		if (!cpu_list_has(&survey->active_cpus, stated->holders.items[i].cpu))
			statement_put_holder(&survey->statement, stated->holders.items[i].cpu,
					     stated->holders.items[i].tid);
}

/* The output covers what the input does, less the CPUs that -C leaves out. */
static void finish_statement(struct survey *survey, const struct convert_options *options)
{
	const struct selection *selection = &options->selection;
	const struct trace_info *info = &survey->trace->info;
	struct stated_cover cover = info->cover;
	const struct cpu_list *known = cover.cpus ? cover.cpus : &survey->active_cpus;
	struct cpu_list kept = { .highest = -1 };
	bool lists_all_gaps = survey->statement.size < LONGEST_GAP_LIST;

	if (!lists_all_gaps)
		survey->statement.size = 0;
	statement_put_machine(&survey->statement, &info->stated);
	state_cgroups(survey);
	state_silence(survey, selection);
	if (options->format == CONVERT_TO_TRACEDAT)
		state_events(survey, options);
	if (lists_all_gaps)
		statement_put_gaps_are_complete(&survey->statement);
	for (int cpu = 0; cpu <= known->highest; cpu++)
		if (cpu_list_has(known, cpu) && selection_has_cpu(selection, cpu))
			cpu_list_add(&kept, cpu);
	if (selection->cpus)
		cover.cpus = kept.highest < 0 ? selection->cpus : &kept;
	/* A trace.dat has no count of offline CPUs, so there all the others would seem a choice. */
	if (options->format == CONVERT_TO_TRACEDAT && info->offline_cpu_count && cover.cpus &&
	    (uint32_t)cpu_list_count(cover.cpus) + info->offline_cpu_count >= info->cpu_count)
		cover.cpus = NULL;
	statement_put_cover(&survey->statement, &cover);
}

static int read_through(struct survey *survey, struct error *err)
{
	struct cut *cut = &survey->cut;
	const struct event *event = &cut->event;
	int status;

	while ((status = cut_next(cut, err)) > 0) {
		if (cut->is_kept && event->kind == EVENT_SAMPLE)
			note_sample(survey, event);
		if (cut->is_kept && event->kind == EVENT_GAP)
			note_gap(survey, cut->options, event);
		if (event->cpu >= 0)
			cpu_list_add(&survey->active_cpus, event->cpu);
		survey->switch_records += cut->is_kept && event->kind == EVENT_SWITCH;
		survey->has_task_records |= event->kind == EVENT_COMM;
		survey->cpu_count = MAX(survey->cpu_count, (uint32_t)(event->cpu + 1));
		model_feed(survey->model, &cut->event);
		while (survey->first_mentions.count < (size_t)survey->model->tasks.count)
			*array_push(&survey->first_mentions) = cut->events_read;
	}
	model_finish(survey->model);
	return status;
}

static int check_pattern(const struct type_table *type_table, const char *pattern,
			 struct error *err)
{
	struct suggestion suggestion = { .typed = pattern };

	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded &&
		    cut_pattern_matches(pattern, type_table->types.items[i]))
			return 0;
	for (size_t i = 0; i < type_table->types.count; i++) {
		const struct event_type *type = type_table->types.items[i];

		if (type->recorded)
			suggestion_offer(&suggestion,
					 strchr(pattern, ':') ? type->full_name : type->name);
	}
	suggestion_explain(&suggestion, "event", err);
	return error_prefix(err, "-e");
}

static int check_cut(const struct conversion *conversion, struct error *err)
{
	const struct convert_options *options = conversion->options;
	const struct survey *survey = &conversion->survey;
	const struct cpu_list *cpus = options->selection.cpus;

	if (cpus && survey->cpu_count && (uint32_t)cpus->highest >= survey->cpu_count)
		return error_set(err, "-C names CPU %d, but the highest in the trace is %u",
				 cpus->highest, survey->cpu_count - 1);
	for (size_t i = 0; survey->model->now != NO_VALUE && i < options->event_count; i++)
		if (check_pattern(&survey->trace->type_table, options->events[i], err) < 0)
			return -1;
	if (!survey->series.count && !survey->switch_records && !cut_is_whole(options))
		return error_set(err,
				 "no event is left after --time, -C and -e; `info` and `events` "
				 "show what the trace has");
	return 0;
}

static int check_source(const struct conversion *conversion, struct error *err)
{
	const struct trace *trace = conversion->survey.trace;
	const char *clock = trace->info.clock;

	if (trace->type_table.is_from_text)
		return error_set(
			err, "a text trace lacks the binary events that perf.data and "
			     "trace.dat hold; it converts to pftrace, perfetto and folded only");
	if (trace->info.clock_is_not_time && (!clock || !strcmp(clock, "none")))
		return error_set(err, "its samples have no times");
	if (trace->info.clock_is_not_time && conversion->options->format == CONVERT_TO_PERF)
		return error_set(err,
				 "its clock, \"%s\", does not count nanoseconds, as the times of a "
				 "perf.data must",
				 clock);
	return 0;
}

int survey_take(struct conversion *conversion, struct error *err)
{
	struct survey *survey = &conversion->survey;

	if (cut_open(&survey->cut, conversion->input, conversion->options, 0, err) < 0)
		return -1;
	survey->trace = survey->cut.trace;
	survey->cpu_count = survey->trace->info.cpu_count;
	survey->model = model_create(survey->trace, NULL);
	if (check_source(conversion, err) < 0)
		return error_prefix(err, "%s", conversion->input->name);
	if (read_through(survey, err) < 0 || check_cut(conversion, err) < 0)
		return -1;
	finish_statement(survey, conversion->options);
	return 0;
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; i < survey->series.count; i++) {
		free(survey->series.items[i]->members.items);
		free(survey->series.items[i]->member_ids.items);
	}
	free(survey->series.items);
	free(survey->first_mentions.items);
	buffer_free(&survey->statement);
	map_free(&survey->series_by_key);
	map_free(&survey->counter_ids);
	arena_free(&survey->arena);
	model_free(survey->model);
	cut_close(&survey->cut);
}
