#include "analyze/live/live.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/live/live_stream.h"
#include "analyze/live/recorder.h"
#include "analyze/options/subjects.h"
#include "analyze/time/series.h"
#include "cli/messages.h"
#include "report/directive.h"

#define SHORTEST_INTERVAL_NS 10000000
/* An interval's events are read with those before it, for the starts of what ends in it. */
#define LOOK_BACK_NS NS_PER_SECOND
#define MOST_RECORDER_WORDS 16

const struct option_spec bpf_option = {
	"use-bpf", 'b', NULL, NULL, "report on this system until Ctrl-C, summing in the kernel"
};
const struct option_spec live_option = { "live", 0, NULL, NULL,
					 "the same from a stream of ftrace events, without BPF" };
const struct option_spec live_duration_option = { "duration", 'd', "SECONDS", parse_seconds_option,
						  "with -b or --live, stop after this long" };

struct live {
	struct invocation *call;
	int64_t interval_ns, duration_ns; /* 0 if it was not given */
	const char *text;
	const char *classes, *event; /* what to record; `event` may be "" */
	bool wants_histograms;
	struct live_stream stream;
	struct series series;
	int64_t reported_ns; /* the end of the latest interval, or NO_VALUE */
};

enum use {
	CHECK_ONLY,
	PRINT_WHOLE,
	PRINT_INTERVAL,
};

bool wants_live(const struct invocation *call)
{
	return parameter_is_on(call, "use_bpf") || parameter_is_on(call, "live");
}

static int check_usage(const struct live *live, struct error *err)
{
	const struct invocation *call = live->call;
	const char *input =
		call->operands.count ? call->operands.items[0] : parameter_text(call, "input");

	if (input)
		return error_usage(err,
				   "-b and --live report on the running system, and read no file "
				   "such as '%s'",
				   input);
	if (parameter_find(call, "time"))
		return error_usage(err, "-b and --live take no --time; -d says how long they run");
	if (parameter_is_on(call, "dump_raw_trace") || parameter_find(call, "pair"))
		return error_usage(err, "-D and --pair need a recording, not -b or --live");
	if (parameter_is_on(call, "use_bpf") && parameter_is_on(call, "live"))
		return error_usage(err, "give either -b or --live, not both");
	if (live->interval_ns && live->interval_ns < SHORTEST_INTERVAL_NS)
		return error_usage(err, "--interval: the shortest is 10ms");
	return 0;
}

/*
 * Works out what to record. This tries the query, so that a slip in it or in -s shows before the
 * recorder has started.
 */
static int choose_events(struct live *live, struct error *err)
{
	struct invocation *call = live->call;
	SCOPED(session_close) struct session trial = session_of(call);
	const struct word_list *shown = &trial.filters.classes;
	char *declared = arena_strdup(&call->arena, call->command->live_events);
	enum class_use use;
	bool is_chosen = parameter_find(call, "kwork") && subjects_use(call->command, &use) &&
			 use != USE_TIMELINE;

	live->classes = directive_next_word(&declared);
	live->event = declared;
	if (report_start(&trial, live->text, err) < 0 ||
	    filters_read(&trial.filters, trial.needs.probe, &call->parameters,
			 trial.query.default_classes, err) < 0)
		return -1;
	live->wants_histograms = needs_names(&trial.needs, RANGES_TABLE);
	if (!is_chosen && strcmp(live->classes, "default") != 0)
		return 0;
	/* With a `?`, a class may be missing. The report says which it had to do without. */
	for (size_t i = 0; i < shown->count; i++) {
		const struct work_class *class = class_find(shown->items[i]);

		if (class->kind == KIND_SPAN && parameter_is_on(call, "use_bpf"))
			return error_usage(err, "-b cannot sum %s, which holds no CPU: give --live",
					   class->name);
		live->classes = arena_printf(&call->arena, "%s%s%s?", i ? live->classes : "",
					     i ? "," : "", class_recorder_name(class));
	}
	return 0;
}

static int start_recorder(const struct live *live, struct error *err)
{
	const char *words[MOST_RECORDER_WORDS] = { RECORDER, "-q", "-o", "-", "-k", live->classes };
	const char **word = words + 6;
	char duration[32], interval[32];

	if (parameter_is_on(live->call, "use_bpf")) {
		*word++ = "-b";
		if (!live->wants_histograms)
			*word++ = "--no-histograms";
	} else if (*live->event) {
		/* Only a stream can carry an event that is of no class. */
		*word++ = "-e";
		*word++ = live->event;
	}
	snprintf(duration, sizeof(duration), "--duration=%" PRId64 "ns", live->duration_ns);
	snprintf(interval, sizeof(interval), "--interval=%" PRId64 "ns", live->interval_ns);
	if (live->duration_ns)
		*word++ = duration;
	if (live->interval_ns)
		*word = interval;
	return recorder_start(words, err);
}

static int64_t now_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void put_time_of_day(struct sink *sink, int64_t monotonic_ns)
{
	time_t seconds =
		(now_on(CLOCK_REALTIME) - now_on(CLOCK_MONOTONIC) + monotonic_ns) / NS_PER_SECOND;
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	sink_printf(sink, "[%02d:%02d:%02d]\n", local.tm_hour, local.tm_min, local.tm_sec);
}

/* Runs the query on what the stream holds now. */
static int use_stream(struct live *live, enum use use, int64_t end_ns, struct error *err)
{
	SCOPED(file_close) struct file copy = { .fd = -1 };
	SCOPED(session_close) struct session session = session_of(live->call);
	char path[32];

	if (file_open_temporary(&copy, err) < 0 || live_stream_copy(&live->stream, &copy, err) < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy.fd);
	session.input_name = "this system";
	if (report_start(&session, live->text, err) < 0 || session_open(&session, path, err) < 0)
		return -1;
	if (use == PRINT_INTERVAL) {
		struct runner runner = report_runner(&session, live->series.sink);

		if (runner.style.format == ROWS_TEXT)
			put_time_of_day(runner.sink, end_ns);
		return series_add(&live->series, runner, &session.query, live->reported_ns, end_ns,
				  err);
	}
	return use == PRINT_WHOLE ? report_write(&session, live->series.sink, err)
				  : report_check(&session, err);
}

static int print_interval(struct live *live, int64_t end_ns, struct error *err)
{
	static const struct selection whole = { .to = INT64_MAX };
	struct invocation *call = live->call;

	if (!live->stream.has_sums) {
		call->selection.from = live->reported_ns;
		call->selection.to = end_ns - 1;
		call->selection.series = &whole;
		invocation_set_window(call);
	}

	int status = use_stream(live, PRINT_INTERVAL, end_ns, err);

	live->reported_ns = end_ns;
	live_stream_forget(&live->stream, end_ns - (live->stream.has_sums ? 0 : LOOK_BACK_NS));
	return status;
}

/* The recorder makes sums in whole intervals, but for its last. */
static int print_intervals(struct live *live, bool has_ended, struct error *err)
{
	const struct live_stream *stream = &live->stream;
	int64_t reached = stream->reached_ns;

	if (reached == NO_VALUE)
		return 0;
	if (live->duration_ns && reached - stream->start_ns > live->duration_ns)
		reached = stream->start_ns + live->duration_ns;
	if (live->reported_ns == NO_VALUE)
		live->reported_ns = stream->start_ns;
	while (reached - live->reported_ns >= live->interval_ns)
		if (print_interval(live, live->reported_ns + live->interval_ns, err) < 0)
			return -1;
	return has_ended && reached > live->reported_ns ? print_interval(live, reached, err) : 0;
}

/* Gives 0, or 1 if the stream broke off, or -1. */
static int follow(struct live *live, struct error *err)
{
	int step = live_stream_read(&live->stream, err);

	if (step != STREAM_RUNS)
		return step < 0 ? -1 : step == STREAM_BROKE;
	/* A report that cannot work should say so now, not after an hour. */
	if (use_stream(live, CHECK_ONLY, 0, err) < 0)
		return -1;
	if (!live->duration_ns)
		message(MESSAGE_NOTE, "%s; stop with Ctrl-C",
			live->stream.has_sums ? "summing with BPF" : "reading ftrace events");
	for (; step == STREAM_RUNS; step = live_stream_read(&live->stream, err))
		if (live->interval_ns && print_intervals(live, false, err) < 0)
			return -1;
	if (step < 0 || (live->interval_ns ? print_intervals(live, true, err)
					   : use_stream(live, PRINT_WHOLE, 0, err)) < 0)
		return -1;
	return step == STREAM_BROKE;
}

static int record_and_print(struct live *live, struct error *err)
{
	int fd = start_recorder(live, err);
	struct error failure;

	if (fd < 0)
		return -1;

	int status = live_stream_open(&live->stream, fd, err);

	if (status == 0)
		status = follow(live, err);
	live_stream_close(&live->stream);
	if (recorder_finish(fd, &failure) < 0 && status >= 0)
		return error_set(err, "%s", failure.message);
	return status > 0 ? error_set(err, RECORDER " ended before its recording did") : status;
}

int run_live(struct invocation *call, struct error *err)
{
	struct live live = { .call = call,
			     .interval_ns = parameter_integer(call, "interval", 0),
			     .duration_ns = parameter_integer(call, "duration", 0),
			     .reported_ns = NO_VALUE };

	if (check_usage(&live, err) < 0)
		return -1;
	/* To the query, each interval is a whole trace. */
	parameter_set(call, "interval", text_cell(NULL));
	parameter_set(call, "duration", text_cell(NULL));
	live.text = report_text(call, err);
	if (choose_events(&live, err) < 0)
		return -1;

	struct destination *out = destination_open(parameter_text(call, "output"), err);

	if (!out)
		return -1;
	live.series.sink = &out->sink;

	int status = record_and_print(&live, err);

	series_finish(&live.series);
	return destination_close(out, status, err);
}

int run_report_or_live(struct invocation *call, struct error *err)
{
	if (wants_live(call))
		return run_live(call, err);
	if (call->command->live_events && parameter_find(call, "duration"))
		return error_usage(err, "-d needs -b or --live; --time picks a part of a trace");
	return wants_intervals(call) ? run_intervals(call, err) : run_report(call, err);
}
