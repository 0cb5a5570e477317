#include "analyze/live/live.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/live/live_stream.h"
#include "analyze/live/recorder.h"
#include "analyze/live/series.h"
#include "analyze/options/subjects.h"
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
const struct option_spec live_interval_option = {
	"interval", 0, "SECONDS", parse_seconds_option,
	"with -b or --live, print and start afresh this often"
};

struct live {
	struct invocation *call;
	int64_t interval_ns, duration_ns; /* Each is 0 if it was not given. */
	const char *text;
	struct live_stream stream;
	struct series series;
	int64_t reported_ns; /* It is the end of the latest interval, or NO_VALUE. */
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
		return usage_error(err,
				   "-b and --live report on the running system, and read no file "
				   "such as '%s'",
				   input);
	if (parameter_find(call, "time"))
		return usage_error(err, "-b and --live take no --time; -d says how long they run");
	if (parameter_is_on(call, "dump_raw_trace") || parameter_find(call, "pair"))
		return usage_error(err, "-D and --pair need a recording, not -b or --live");
	if (parameter_is_on(call, "use_bpf") && parameter_is_on(call, "live"))
		return usage_error(err, "give either -b or --live, not both");
	if (live->interval_ns && live->interval_ns < SHORTEST_INTERVAL_NS)
		return usage_error(err, "--interval: the shortest is 10ms");
	return 0;
}

/* Gives the classes for the recorder's -k, where one with a `?` may be missing. */
static const char *classes_to_record(struct invocation *call, const char *declared)
{
	const char *chosen = parameter_text(call, "kwork");
	enum class_use use;

	if (!chosen || !subjects_use(call->command, &use) || use == USE_TIMELINE)
		return declared;

	struct buffer classes = { 0 };

	/* This unpacks ["irq","timer"]. The report says which of them it had to do without. */
	for (; *chosen; chosen++)
		if (*chosen == ',' || *chosen == ']')
			buffer_put_text(&classes, *chosen == ',' ? "?," : "?");
		else if (*chosen != '[' && *chosen != '"')
			buffer_put(&classes, chosen, 1);
	chosen = classes.failed ? NULL : arena_strdup(&call->arena, buffer_text(&classes));
	buffer_free(&classes);
	return chosen;
}

static int start_recorder(const struct live *live, struct error *err)
{
	const char *words[MOST_RECORDER_WORDS] = { RECORDER, "-q", "-o", "-", "-k" };
	const char **word = words + 5;
	char duration[32], interval[32];
	/* The report may name one event besides its classes, which only a stream can carry. */
	char *event = arena_strdup(&live->call->arena, live->call->command->live_events);

	*word = event ? classes_to_record(live->call, directive_next_word(&event)) : NULL;
	if (!*word++)
		return error_no_memory(err);
	if (parameter_is_on(live->call, "use_bpf")) {
		*word++ = "-b";
	} else if (*event) {
		*word++ = "-e";
		*word++ = event;
	}
	snprintf(duration, sizeof(duration), "--duration=%" PRId64 "ns", live->duration_ns);
	snprintf(interval, sizeof(interval), "--interval=%" PRId64 "ns", live->interval_ns);
	if (live->duration_ns)
		*word++ = duration;
	if (live->interval_ns)
		*word = interval;
	return recorder_start(words, err);
}

/* Runs the query on what the stream holds now. */
static int use_stream(struct live *live, enum use use, int64_t end_ns, struct error *err)
{
	struct file copy = { .fd = -1 };
	struct session session;
	char path[32];
	int status = report_start(&session, live->call, live->text, err);

	if (status == 0 && (file_open_temporary(&copy, err) < 0 ||
			    live_stream_copy(&live->stream, &copy, err) < 0))
		status = -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy.fd);
	session.input_name = "this system";
	if (status == 0)
		status = session_open(&session, path, err);
	if (status == 0 && use == PRINT_INTERVAL)
		status = series_add(&live->series, &session, live->reported_ns, end_ns, err);
	else if (status == 0)
		status = use == PRINT_WHOLE ? report_write(&session, live->series.sink, err)
					    : report_check(&session, err);
	session_close(&session);
	file_close(&copy);
	return status;
}

static int print_interval(struct live *live, int64_t end_ns, struct error *err)
{
	struct invocation *call = live->call;

	if (!live->stream.has_sums) {
		call->selection.from = live->reported_ns;
		call->selection.to = end_ns - 1;
		call->selection.takes_earlier_starts = true;
		if (invocation_set_window(call, err) < 0)
			return -1;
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
	int status = 0;

	if (reached == NO_VALUE)
		return 0;
	if (live->duration_ns && reached - stream->start_ns > live->duration_ns)
		reached = stream->start_ns + live->duration_ns;
	if (live->reported_ns == NO_VALUE)
		live->reported_ns = stream->start_ns;
	while (status == 0 && reached - live->reported_ns >= live->interval_ns)
		status = print_interval(live, live->reported_ns + live->interval_ns, err);
	return status == 0 && has_ended && reached > live->reported_ns
		       ? print_interval(live, reached, err)
		       : status;
}

/* Gives 0, or 1 if the stream broke off, or a command's failure. */
static int follow(struct live *live, struct error *err)
{
	bool has_begun = false;
	int step, status = 0;

	while (status == 0 && (step = live_stream_read(&live->stream, err)) == STREAM_RUNS) {
		/* A report that cannot work should say so now, not after an hour. */
		if (!has_begun)
			status = use_stream(live, CHECK_ONLY, 0, err);
		if (!has_begun && status == 0 && !live->duration_ns)
			message(MESSAGE_NOTE, "%s; stop with Ctrl-C",
				live->stream.has_sums ? "summing with BPF"
						      : "reading ftrace events");
		has_begun = true;
		if (status == 0 && live->interval_ns)
			status = print_intervals(live, false, err);
	}
	if (status != 0 || step < 0)
		return status ? status : -1;
	if (has_begun)
		status = live->interval_ns ? print_intervals(live, true, err)
					   : use_stream(live, PRINT_WHOLE, 0, err);
	return status ? status : step == STREAM_BROKE;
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
	const struct cell unset = { .type = CELL_NULL };
	struct live live = { .call = call,
			     .interval_ns = parameter_integer(call, "interval", 0),
			     .duration_ns = parameter_integer(call, "duration", 0),
			     .reported_ns = NO_VALUE };
	int status = check_usage(&live, err);
	struct session trial;

	if (status != 0)
		return status;
	/* To the query, each interval is a whole trace. */
	if (parameter_set(call, "interval", unset, err) < 0 ||
	    parameter_set(call, "duration", unset, err) < 0)
		return -1;
	live.text = report_text(call, err);
	/* A slip in the query or in -s shows before the recorder has started. */
	status = report_start(&trial, call, live.text, err);
	session_close(&trial);

	struct destination *out =
		status == 0 ? destination_open(parameter_text(call, "output"), err) : NULL;

	if (out) {
		live.series.sink = &out->sink;
		status = record_and_print(&live, err);
		series_finish(&live.series);
		status = destination_close(out, status, err);
	}
	return out || status ? status : -1;
}

int run_report_or_live(struct invocation *call, struct error *err)
{
	if (wants_live(call))
		return run_live(call, err);
	if (call->command->live_events &&
	    (parameter_find(call, "interval") || parameter_find(call, "duration")))
		return usage_error(err,
				   "-d and --interval need -b or --live; --time picks a part of "
				   "a trace");
	return run_report(call, err);
}
