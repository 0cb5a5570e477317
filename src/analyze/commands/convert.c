/* The convert command chooses the format, and hands over to what writes it. */
#include <fnmatch.h>
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/commands/for_viewers.h"
#include "analyze/io/destination.h"
#include "analyze/io/session.h"
#include "analyze/options/compression.h"
#include "analyze/options/options.h"
#include "cli/messages.h"
#include "convert/convert.h"

/* The first that fits the output's name decides. */
static const struct {
	const char *pattern, *format;
} usual_names[] = {
	{ "*.json", "perfetto" },      { "*.json.gz", "perfetto" },
	{ "*.folded", "folded" },      { "*.folded.gz", "folded" },
	{ "*.folded.zst", "folded" },  { "*.dat", "trace.dat" },
	{ "*.data", "perf.data" },     { "*.pftrace", "pftrace" },
	{ "*.pftrace.gz", "pftrace" }, { "*.perfetto-trace", "pftrace" },
};

/* Each of these options serves only the formats named. */
static const struct {
	const char *parameter, *option, *formats;
} narrow_options[] = {
	{ "event", "-e", "perf.data and trace.dat" },
	{ "file_version", "--file-version", "trace.dat" },
	{ "weight", "--weight", "folded" },
	{ "name", "-n", "folded" },
	{ "pid", "-p", "folded" },
	{ "tid", "-t", "folded" },
};

static void show_warning(const char *text)
{
	message(MESSAGE_WARNING, "%s", text);
}

static int choose_layout(const struct invocation *call, struct convert_options *options,
			 struct error *err)
{
	const char *version = parameter_text(call, "file_version");
	const char *name = parameter_text(call, "compression");
	bool is_perf = options->format == CONVERT_TO_PERF;
	struct compression_choice choice;

	options->file_version = version && !strcmp(version, "6") ? 6 : 7;

	bool packs =
		is_perf ? parameter_is_on(call, "compression_level") : options->file_version == 7;

	if (compression_choose(call, packs ? COMPRESSION_ZSTD : COMPRESSION_NONE, &choice, err) < 0)
		return -1;
	if (is_perf && choice.kind == COMPRESSION_ZLIB)
		return error_usage(err, "a perf.data takes --compression zstd or none");
	if (name && !strcmp(name, "gzip"))
		return error_usage(err, "a trace.dat takes --compression zstd, zlib or none");
	if (options->file_version == 6 && choice.kind != COMPRESSION_NONE)
		return error_usage(err, "a trace.dat of version 6 cannot be compressed");
	options->compression = choice.kind;
	options->level = choice.level;
	return 0;
}

static void describe(const struct convert_options *options, const struct convert_result *result,
		     const char *name)
{
	message(MESSAGE_NOTE, "wrote %llu events and %llu gap%s to %s",
		(unsigned long long)result->events, (unsigned long long)result->gaps,
		result->gaps == 1 ? "" : "s", name);
	if (!result->has_symbols)
		message(MESSAGE_NOTE, "the trace has no kernel symbols; --kallsyms or --vmlinux "
				      "would store them in the output");
	if (options->selection.cpus)
		message(MESSAGE_NOTE,
			"wakeups and queued work from other CPUs are cut too, so "
			"delays in the output may differ from those in the whole trace");
}

static int write_binary(struct session *session, struct convert_options *options, struct error *err)
{
	const char *path = parameter_text(session->call, "output");
	struct load_options shared = session_load_options(session);
	struct convert_result result = { 0 };

	if (input_is_database(&session->input))
		return error_set(err,
				 "%s: a database keeps no raw events, so it converts to pftrace, "
				 "perfetto and folded only",
				 session->input.name);
	options->selection = shared.selection;
	options->trace = shared.trace;
	options->symbols = shared.symbols;
	options->on_progress = shared.on_progress;
	options->on_warning = show_warning;

	struct destination *out = destination_open(path, err);

	if (!out)
		return -1;

	const char *name = out->sink.name;
	int status =
		isatty(out->sink.fd)
			? error_usage(err, "a binary trace is not for a terminal; give -o FILE")
			: convert_trace(&session->input, options, out->sink.fd, name, &result, err);

	progress_clear();
	if (destination_close(out, status, err) < 0)
		return -1;
	describe(options, &result, name);
	return 0;
}

static int convert_to_binary(struct invocation *call, enum convert_format format, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	SCOPED(scoped_free) struct word_list events = { 0 };
	struct convert_options options = { .format = format };

	if (choose_layout(call, &options, err) < 0 ||
	    session_read_list(&session, "event", &events, err) < 0 ||
	    session_open_input(&session, NULL, err) < 0)
		return -1;
	options.events = events.items;
	options.event_count = events.count;
	return write_binary(&session, &options, err);
}

static int run_convert(struct invocation *call, struct error *err)
{
	const char *format = parameter_text(call, "to"), *path = parameter_text(call, "output");

	for (size_t i = 0; !format && path && i < ARRAY_SIZE(usual_names); i++)
		if (!fnmatch(usual_names[i].pattern, path, 0))
			format = usual_names[i].format;
	if (!format)
		return error_usage(err, "convert needs --to, or -o with a name that ends in .data, "
					".dat, .pftrace, .json, .json.gz or .folded");
	for (size_t i = 0; i < ARRAY_SIZE(narrow_options); i++)
		if (parameter_find(call, narrow_options[i].parameter) &&
		    !strstr(narrow_options[i].formats, format))
			return error_usage(err, "%s is for %s, not for %s",
					   narrow_options[i].option, narrow_options[i].formats,
					   format);
	if (!strcmp(format, "pftrace"))
		return convert_to_pftrace(call, err);
	if (!strcmp(format, "perfetto"))
		return convert_to_perfetto(call, err);
	if (!strcmp(format, "folded"))
		return convert_to_folded(call, err);
	return convert_to_binary(
		call, strcmp(format, "perf.data") != 0 ? CONVERT_TO_TRACEDAT : CONVERT_TO_PERF,
		err);
}

const struct command convert_command = {
	.name = "convert",
	.operands = "[FILE] -o OUTPUT",
	.most_operands = 1,
	.summary = "Rewrite or cut a trace: as a perf.data, a trace.dat, for Perfetto, or for a flame graph",
	.example = "convert perf.data --time 8.1,8.25 -o cut.dat",
	.run = run_convert,
	.traits = READS_TRACE | SELECTS,
	.options = {
		&output_option,
		OPTION("to", 0, "perf.data|trace.dat|pftrace|perfetto|folded", parse_choice_option,
		       "the format; without it, -o must end in .data, .dat, .pftrace, .json[.gz] or .folded"),
		&event_option,
		OPTION("file-version", 0, "6|7", parse_choice_option,
		       "of a trace.dat; 7 by default"),
		OPTION("compression", 0, "zstd|zlib|gzip|none", parse_choice_option,
		       "by default zstd for a trace.dat, zlib for a pftrace, else what the name of -o implies"),
		&compression_level_option,
		OPTION("weight", 0, "NAME", NULL,
		       "for folded stacks: runtime (the default), offcpu, wall, or a counter"),
		OPTION("name", 'n', "NAME", parse_name_option, "for folded stacks: only tasks of this name"),
		OPTION("pid", 'p', "PIDS", parse_ids_option, "for folded stacks: only these processes"),
		OPTION("tid", 't', "TIDS", parse_ids_option, "for folded stacks: only these threads"),
	},
};
