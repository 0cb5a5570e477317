#include "formats/text/remarks.h"

#include "formats/perf/command_line.h"
#include "formats/text/numbers.h"

/* Gives the number after @label in @line, or NO_VALUE. Sets @rest to the place after it. */
static int64_t number_after(const char *line, const char *label, const char **rest)
{
	const char *at = strstr(line, label);
	int64_t value;

	if (!at)
		return NO_VALUE;
	at = skip_blanks(at + strlen(label));
	*rest = at + strspn(at, DIGITS);
	return substring_scaled((struct substring){ at, *rest }, 1, &value) ? value : NO_VALUE;
}

static void note_cpu_count(struct text_file *text, const char *line, const char *label)
{
	const char *rest;
	int64_t count = number_after(line, label, &rest);

	if (count > LIMIT_CPUS)
		error_format_final(text->fault, "%lld CPUs is past the limit of %d",
				   (long long)count, LIMIT_CPUS);
	else
		text->trace->info.text_states_cpu_count |= count > 0;
	if (count > text->trace->info.cpu_count)
		text->trace->info.cpu_count = (uint32_t)count;
}

/* The header counts the events as KEPT/WRITTEN after @label. The difference was overwritten. */
static void note_entries(struct remarks *remarks, struct text_file *text, const char *line,
			 const char *label)
{
	const char *rest = NULL;
	int64_t kept = number_after(line, label, &rest);
	int64_t written = kept == NO_VALUE ? NO_VALUE : number_after(rest, "/", &rest);

	if (written < kept || written == NO_VALUE)
		return;
	remarks->promised_events += (uint64_t)kept;
	text->is_overwritten |= written > kept;
	text->overwritten_count =
		MIN(text->overwritten_count + (uint64_t)(written - kept), LIMIT_TIME);
}

static void note_facts(struct text_file *text, const char *line)
{
	struct trace_info *info = &text->trace->info;
	const struct {
		const char *label, **fact;
	} facts[] = {
		{ "# hostname : ", &info->hostname },
		{ "# os release : ", &info->kernel },
		{ "# arch : ", &info->arch },
		{ "# perf version : ", &info->recorder_version },
		{ "# cmdline : ", &info->command_line },
		{ " latency trace v1.1.5 on ", &info->kernel },
	};

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		const char *at = strstr(line, facts[i].label);

		if (at)
			*facts[i].fact =
				arena_strdup(&text->trace->arena, at + strlen(facts[i].label));
	}
}

/*
 * States the CPUs and tasks that perf record was limited to. It never states that all tasks are
 * there, because perf script may have left some out without a word.
 */
static void note_cover(struct trace *trace, const char *command_line)
{
	char *rest = arena_strdup(&trace->arena, command_line);
	size_t most_words = strlen(command_line) + 1, count = 0;
	const char **words = arena_alloc(&trace->arena, most_words * sizeof(*words));
	struct cpu_list cpus;

	while (rest)
		words[count++] = strsep(&rest, " ");

	struct perf_request request = perf_request_read(words, count, NULL);

	if (request.wants_some)
		trace->info.cover.tasks = TASKS_SOME;
	if (request.cpus && parse_cpu_list(request.cpus, &cpus))
		trace_state_cpus(trace, &cpus);
}

static void take_comment(struct remarks *remarks, struct text_file *text, const char *line)
{
	const char *command_line = after_prefix(line, "# cmdline : ");

	if (command_line)
		note_cover(text->trace, command_line);
	/* An event that waits for an exec was opened on the traced command, not on whole CPUs. */
	if (after_prefix(line, "# event : ") && strstr(line, " enable_on_exec = 1") &&
	    !strstr(line, " name = dummy"))
		text->trace->info.cover.tasks = TASKS_SOME;
	if (after_prefix(line, "# tracer: ")) {
		remarks->tool = "ftrace";
		remarks->is_graph |= strstr(line, "function_graph") != NULL;
	} else if (after_prefix(line, "# captured on")) {
		remarks->tool = "perf script";
	} else if (after_prefix(line, "##### CPU ")) {
		text->is_overwritten = true;
	}
	note_entries(remarks, text, line, "# entries-in-buffer/entries-written:");
	note_entries(remarks, text, line, " us, #");
	note_cpu_count(text, line, "#P:");
	note_cpu_count(text, line, "# nrcpus avail :");
	note_facts(text, line);
}

/*
 * Takes CPU:2 [LOST 17 EVENTS] or CPU:2 [17 EVENTS DROPPED], in which the count may be missing, and
 * the CPU:2 [SUBBUFFER START] of trace-cmd report --boundary. An instance's name may come first.
 */
static bool take_buffer_remark(struct remarks *remarks, struct text_file *text, const char *line)
{
	struct line_head head = LINE_HEAD_EMPTY;
	const char *rest = NULL;
	int64_t cpu = number_after(line, "CPU:", &rest);

	if (cpu == NO_VALUE || !after_prefix(rest, " [") ||
	    !(strstr(rest, "EVENTS") || strstr(rest, "SUBBUFFER START")))
		return false;

	struct substring prefix = substring_trim((struct substring){ line, strstr(line, "CPU:") });

	if (substring_size(prefix) && prefix.end[-1] == ':') {
		const struct interned *name =
			intern(&text->instances, prefix.start, substring_size(prefix) - 1);

		remarks->next_instance = head.instance = substring_of(name->bytes);
	}
	if (!strstr(rest, "EVENTS")) {
		remarks->has_offsets |= after_prefix(rest, " [SUBBUFFER START] [") != NULL;
		return true;
	}

	int64_t count = number_after(rest, after_prefix(rest, " [LOST") ? "LOST" : "[", &rest);

	head.cpu = (int32_t)MIN(cpu, INT32_MAX);
	text_note_loss(text, &head, count);
	return true;
}

static bool is_banner(const char *line)
{
	static const char *const starts[] = {
		"version = ",
		"TRACE:",
		"capturing trace",
		"Dumping ftrace buffer",
		"-----",
		"PERF_RECORD_FINISHED_",
		/* trace-cmd report -w ends with these. */
		"Average wakeup latency:",
		"Maximum Latency:",
		"Minimum Latency:",
		"RT task timings:",
		/* trace-cmd report --debug shows these records of the ring buffer. */
		"TIME STAMP:",
		"TIME EXTEND:",
		"PADDING:",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (after_prefix(line, starts[i]))
			return true;
	return strstr(line, "CPU ") && strstr(line, " is empty");
}

bool remarks_take(struct remarks *remarks, struct text_file *text, const char *line)
{
	line = skip_blanks(line);
	if (*line == '#') {
		take_comment(remarks, text, line);
		return true;
	}
	/* Given several files, trace-cmd starts the line with a file's name. */
	if (after_prefix(line, "cpus=") || strstr(line, ": cpus=")) {
		remarks->tool = "trace-cmd report";
		note_cpu_count(text, line, "cpus=");
		return true;
	}
	return is_banner(line) || take_buffer_remark(remarks, text, line);
}
