/* The driver of hcall.sql has the options of bcc's ppchcalls that need the names of calls. */
#include <stdlib.h>
#include <unistd.h>

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/live/live.h"
#include "analyze/options/options.h"
#include "analyze/reports/report_command.h"
#include "base/suggest.h"
#include "catalog/hcall_names.h"

#define HIGHEST_ERRNO 200
#define NAMES_PER_LINE 4

/* -i is the interval of ppchcalls and the input of every other command. */
static int parse_interval_or_input(struct invocation *call, const struct option_spec *option,
				   const char *text, struct error *err)
{
	int64_t ns;

	if (parse_seconds_or_duration(text, &ns) && access(text, F_OK) < 0)
		return parse_seconds_option(call, option, text, err);
	return parse_input_option(call, option, text, err);
}

static int unknown_name(const struct named_number *table, const char *kind, const char *text,
			struct error *err)
{
	struct suggestion suggestion = { .typed = text };

	for (; table->name; table++)
		suggestion_offer(&suggestion, table->name);
	suggestion_explain(&suggestion, kind, err);
	return error_as_usage(err);
}

static int parse_result(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	int64_t result;

	(void)option;
	/* As in ppchcalls, 4 and -4 both mean -4, and 0 means any. +1 asks for a positive code. */
	if (parse_integer(text + (*text == '+'), &result)) {
		if (!result && *text != '+')
			return 0;
		result = *text == '+' || result < 0 ? result : -result;
	} else if (!number_of_name(papr_results, text, &result)) {
		for (result = -HIGHEST_ERRNO; result; result++)
			if (strerrorname_np((int)-result) &&
			    !strcmp(strerrorname_np((int)-result), text))
				break;
		if (!result)
			return unknown_name(papr_results, "result", text, err);
	}
	parameter_set(call, "retval", integer_cell(result));
	return 0;
}

static int parse_hcall(struct invocation *call, const struct option_spec *option, const char *text,
		       struct error *err)
{
	int64_t opcode;

	if (!parse_integer(text, &opcode) && !number_of_name(papr_hcalls, text, &opcode) &&
	    !number_of_name(kvm_hypercalls, text, &opcode))
		return unknown_name(papr_hcalls, "hcall", text, err);
	parameter_set(call, option->name, integer_cell(opcode));
	return 0;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct named_number *)left)->name,
		      ((const struct named_number *)right)->name);
}

static void put_list(struct row_style style, const struct named_number *calls, size_t count,
		     struct sink *sink)
{
	static const char *const columns[] = { "name", "opcode" };
	struct row_writer writer;

	if (style.format == ROWS_TEXT) {
		for (size_t i = 0; i < count; i++)
			sink_printf(sink, "%-25s%s", calls[i].name,
				    i + 1 == count || (i + 1) % NAMES_PER_LINE == 0 ? "\n" : "   ");
		return;
	}
	row_writer_start(&writer, sink, style, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < count; i++)
		row_writer_put(&writer, (struct cell[]){ text_cell(calls[i].name),
							 integer_cell(calls[i].number) });
	row_writer_finish(&writer, true);
}

static int list_hcalls(struct invocation *call, struct error *err)
{
	size_t count = 0;

	while (papr_hcalls[count].name)
		count++;

	struct named_number *calls = (struct named_number *)arena_copy(&call->arena, papr_hcalls,
								       count * sizeof(*calls));
	struct destination *out = destination_open(parameter_text(call, "output"), err);

	if (!out)
		return -1;
	qsort(calls, count, sizeof(*calls), compare_names);
	put_list(invocation_row_style(call), calls, count, &out->sink);
	return destination_close(out, 0, err);
}

static int run_hcall(struct invocation *call, struct error *err)
{
	bool needs_single_calls =
		parameter_find(call, "interval") || parameter_find(call, "duration");

	if (parameter_is_on(call, "list"))
		return list_hcalls(call, err);
	if (wants_live(call))
		return run_live(call, err);
	parameter_set(call, "single_calls", integer_cell(needs_single_calls));
	return run_report(call, err);
}

const struct command hcall_driver = {
	.run = run_hcall,
	.options = {
		OPTION("interval", 'i', "SECONDS", parse_interval_or_input,
		       "a table for each interval; -i names the input if that is no number, or a "
		       "file"),
		OPTION("errno", 'e', "RESULT", parse_result,
		       "only this result: a number, an H_* name or an errno name"),
		OPTION("hcall", 0, "NAME", parse_hcall, "only this call, by name or opcode"),
		OPTION("list", 'l', NULL, NULL, "list the known calls"),
	},
};
