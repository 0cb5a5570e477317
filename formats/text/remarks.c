#include "formats/text/remarks.h"

#include "formats/text/numbers.h"

/* The digits after @label in @line, or NO_VALUE. Sets @rest to the place after them. */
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

static int note_cpu_count(struct text_file *text, int64_t count, struct error *err)
{
	if (count > LIMIT_CPUS)
		return error_limit(err, "%lld CPUs is past the limit of %d", (long long)count,
				   LIMIT_CPUS);
	if (count > text->trace->info.cpu_count)
		text->trace->info.cpu_count = (uint32_t)count;
	return 0;
}

/* KEPT/WRITTEN, after @label. */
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
	text->overwritten_count = MIN(text->overwritten_count + (written - kept), LIMIT_TIME);
}

static int note_facts(struct text_file *text, const char *line, struct error *err)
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

		if (at && !(*facts[i].fact =
				    arena_strdup(&text->trace->arena, at + strlen(facts[i].label))))
			return error_no_memory(err);
	}
	return 0;
}

static int take_comment(struct remarks *remarks, struct text_file *text, const char *line,
			struct error *err)
{
	const char *rest;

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
	if (note_cpu_count(text, number_after(line, "#P:", &rest), err) < 0 ||
	    note_cpu_count(text, number_after(line, "# nrcpus avail :", &rest), err) < 0)
		return -1;
	return note_facts(text, line, err) < 0 ? -1 : 1;
}

/* CPU:2 [LOST 17 EVENTS] or CPU:2 [17 EVENTS DROPPED]. The count may be missing. */
static int take_loss(struct text_file *text, const char *line, struct error *err)
{
	const char *rest = NULL;
	int64_t cpu = number_after(line, "CPU:", &rest);

	if (cpu == NO_VALUE || !after_prefix(rest, " [") || !strstr(rest, "EVENTS"))
		return 0;

	int64_t count = number_after(rest, after_prefix(rest, " [LOST") ? "LOST" : "[", &rest);

	return text_note_gap(text, (int32_t)MIN(cpu, INT32_MAX), GAP_LOST, count, err) < 0 ? -1 : 1;
}

static bool is_banner(const char *line)
{
	static const char *const starts[] = {
		"version = ", "TRACE:", "capturing trace", "Dumping ftrace buffer", "-----",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (after_prefix(line, starts[i]))
			return true;
	return after_prefix(line, "CPU ") && strstr(line, " is empty");
}

int remarks_take(struct remarks *remarks, struct text_file *text, const char *line,
		 struct error *err)
{
	const char *rest;

	line = skip_blanks(line);
	if (*line == '#')
		return take_comment(remarks, text, line, err);
	if (after_prefix(line, "cpus=")) {
		remarks->tool = "trace-cmd report";
		return note_cpu_count(text, number_after(line, "=", &rest), err) < 0 ? -1 : 1;
	}
	return is_banner(line) ? 1 : take_loss(text, line, err);
}
