#include "record/capture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/shell.h"
#include "cli/messages.h"
#include "record/bpf/watch.h"
#include "record/describe.h"
#include "record/host/command.h"
#include "record/host/signals.h"
#include "record/host/system.h"
#include "record/host/tasks.h"
#include "record/output.h"

#define SAVE_PERIOD_NS (NS_PER_SECOND / 2)
#define DEFAULT_BUFFER_SIZE (8U << 20)
#define SMALLEST_DEFAULT_BUFFER_SIZE (512U << 10)
#define DEFAULT_SHARE_OF_MEMORY 32
/* Before Linux 6.1 an ftrace buffer is readable with one event in it, and the loop would spin. */
#define REST_NS 2000000
#define NEVER INT64_MAX

struct capture {
	const struct backend *backend;
	struct options *options;
	struct recording recording;
	struct output output;
	struct child command;
	struct watch *watch; /* for --trigger, or NULL */
	bool command_ended_it;
	int64_t start_ns, end_ns;
	int64_t trace_start; /* on the trace's clock, or NO_VALUE */
};

void recording_watch(struct recording *recording, int fd)
{
	*array_push(&recording->watched) = (struct pollfd){ .fd = fd, .events = POLLIN };
}

void recording_unwatch(struct recording *recording, int fd)
{
	struct pollfd *watched = recording->watched.items;

	for (size_t i = 0; i < recording->watched.count; i++)
		if (watched[i].fd == fd)
			watched[i] = watched[--recording->watched.count];
}

static int choose_cpus(struct recording *recording, struct error *err)
{
	const struct cpu_list *chosen = &recording->options->cpus;

	if (system_cpus(recording->options->sysfs, "online", &recording->cpus, err) < 0)
		return -1;
	for (int cpu = 0; cpu <= chosen->highest; cpu++)
		if (cpu_list_has(chosen, cpu) && !cpu_list_has(&recording->cpus, cpu))
			return error_set(err, "-C: CPU %d is not online", cpu);
	if (chosen->highest >= 0)
		recording->cpus = *chosen;
	recording->cpu_count = cpu_list_count(&recording->cpus);
	return recording->cpu_count ? 0 : error_set(err, "sysfs lists no online CPU");
}

static int choose_buffer_size(struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	uint64_t memory = system_memory(), cpus = MAX(recording->cpu_count, 1);

	recording->buffer_size =
		options->ring_size ? options->ring_size / cpus : options->buffer_size;
	if (!recording->buffer_size) {
		recording->buffer_size =
			MIN(DEFAULT_BUFFER_SIZE, MAX(memory / DEFAULT_SHARE_OF_MEMORY / cpus,
						     SMALLEST_DEFAULT_BUFFER_SIZE));
	} else if (recording->buffer_size > memory / 4 * 3 / cpus) {
		/* The kernel would try to allocate them, and wake the OOM killer. */
		return error_set(err,
				 "buffers of %" PRIu64 " MiB in all are too much for %" PRIu64
				 " MiB of memory: give a smaller %s",
				 recording->buffer_size * cpus >> 20, memory >> 20,
				 options_size_flag(options));
	}
	return 0;
}

/* perf needs a descriptor for each event on each CPU. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void close_backend(struct capture *capture)
{
	if (capture->recording.state)
		capture->backend->close(&capture->recording);
	free(capture->recording.state);
	capture->recording.state = NULL;
}

static int open_backend(struct capture *capture, struct error *err)
{
	const struct backend *first = capture->backend;

	capture->output.keeps_journal = first->keeps_journal;
	if (first->open(&capture->recording, err) == 0)
		return 0;
	if (!first->fallback)
		return -1;
	close_backend(capture);
	capture->backend = first->fallback;
	capture->output.keeps_journal = capture->backend->keeps_journal;
	note("%s; using %s events instead", err->message, capture->backend->name);
	return capture->backend->open(&capture->recording, err);
}

static int prepare(struct capture *capture, struct error *err)
{
	struct options *options = capture->options;
	struct recording *recording = &capture->recording;
	const char *path = options->output ? options->output : capture->backend->default_output;

	if (output_init(&capture->output, path, err) < 0 || choose_cpus(recording, err) < 0 ||
	    choose_buffer_size(recording, err) < 0)
		return -1;
	if (options->command && command_prepare(&capture->command, options->command,
						capture->output.takes_stdout, err) < 0)
		return -1;
	if (options->command_only)
		*array_push(&options->pids) = capture->command.pid;
	raise_descriptor_limit();

	int signal_fd = signals_catch(err);

	if (signal_fd < 0)
		return -1;
	recording_watch(recording, signal_fd);
	if (markers_open(recording, err) < 0 || open_backend(capture, err) < 0 ||
	    describe_recording(recording, err) < 0)
		return -1;
	/*
	 * A tracepoint calls its users in the order in which they came. So the ring has a breach's
	 * last event before a trigger can stop it.
	 */
	if (options->trigger_count && !(capture->watch = watch_open(recording, err)))
		return -1;
	if (options->ring_size)
		return 0;
	return describe_machine(recording, err) < 0 ? -1 : output_create(&capture->output, err);
}

/* Gives the time on the trace's clock, or NO_VALUE if that does not count nanoseconds. */
static int64_t trace_now(const struct capture *capture)
{
	clockid_t clock;

	return system_find_clock(capture->options->clock, &clock)
		       ? clock_ns(clock)
		       : capture->backend->read_clock(&capture->recording);
}

static int save(struct capture *capture, struct error *err)
{
	struct recording *recording = &capture->recording;
	const int64_t span[] = { capture->start_ns, clock_ns(CLOCK_MONOTONIC) };

	if (output_create(&capture->output, err) < 0 ||
	    (capture->backend->save && capture->backend->save(recording, err) < 0) ||
	    journal_add(recording->journal, JOURNAL_CHECKPOINT, 0, span, sizeof(span), err) < 0)
		return -1;
	return output_flush(&capture->output, capture->options->sync, err);
}

/* Saves, and leaves a standard file. */
static int publish(struct capture *capture, enum journal_record_type last, struct error *err)
{
	struct recording *recording = &capture->recording;

	/* A ring holds the latest events, so it is the machine of now that they belong to. */
	if (save(capture, err) < 0 ||
	    (capture->options->ring_size && describe_machine(recording, err) < 0) ||
	    capture->backend->conclude(recording, err) < 0 || markers_count(recording, err) < 0 ||
	    journal_add(&capture->output.journal, last, 0, NULL, 0, err) < 0 ||
	    output_flush(&capture->output, capture->options->sync, err) < 0)
		return -1;
	return output_publish(&capture->output, err);
}

static int save_on_request(struct capture *capture, struct error *err)
{
	if (!capture->options->ring_size)
		return save(capture, err);
	if (publish(capture, JOURNAL_CHECKPOINT, err) < 0)
		return -1;
	if (!capture->options->quiet)
		note("saved the ring to %s; still recording", capture->output.name);
	return 0;
}

/* Gives NULL for a stream. */
static const char *output_file(const struct capture *capture)
{
	return capture->output.path.is_stream ? NULL : capture->output.name;
}

/* Saves the ring for a firing that is not the last, and watches for the next. */
static int save_firing(struct capture *capture, struct error *err)
{
	watch_stop(capture->watch);
	if (publish(capture, JOURNAL_CHECKPOINT, err) < 0)
		return -1;
	watch_resume(capture->watch, output_file(capture));
	return 0;
}

/* Waits for a signal, or also @for_buffers. Gives 1 if a buffer needs draining, 0, or -1. */
static int wait_until(struct capture *capture, int64_t deadline, bool for_buffers,
		      struct error *err)
{
	struct pollfd *watched = capture->recording.watched.items;
	size_t count = for_buffers ? capture->recording.watched.count : 1;
	int64_t left = MIN(MAX(deadline - clock_ns(CLOCK_MONOTONIC), 0), 3600 * NS_PER_SECOND);
	struct timespec timeout = { left / NS_PER_SECOND, left % NS_PER_SECOND };
	bool readable = false;

	if (ppoll(watched, count, &timeout, NULL) < 0)
		return errno == EINTR ? 0 : error_errno(err, "cannot wait for events");
	for (size_t i = 1; i < count; i++) {
		readable |= watched[i].revents & POLLIN;
		/* The descriptor's task has ended. The timed saves still empty its buffer. */
		if (watched[i].revents & (POLLHUP | POLLERR | POLLNVAL))
			watched[i].fd = -1;
	}
	return readable;
}

/* Tells whether @due has come, and if so moves it on by whole periods. */
static bool is_due(int64_t *due, int64_t period, int64_t now)
{
	if (now < *due)
		return false;
	*due += ((now - *due) / period + 1) * period;
	return true;
}

static bool chosen_processes_are_gone(const struct options *options)
{
	for (size_t i = 0; i < options->pids.count; i++)
		if (task_tgid(options->pids.items[i]) >= 0)
			return false;
	return options->pids.count && !options->command;
}

/*
 * With nothing to look after, a ring lets the recorder sleep. A trigger needs looking after because
 * a CPU that has been offline can no longer wake the recorder.
 */
static bool needs_rounds(const struct capture *capture)
{
	return !capture->options->ring_size || capture->options->pids.count || capture->watch ||
	       capture->backend->check_cpus;
}

static int record(struct capture *capture, struct error *err)
{
	const struct options *options = capture->options;
	const struct backend *backend = capture->backend;
	int64_t now = capture->start_ns, rest_until = 0;
	int64_t end = options->duration_ns ? now + options->duration_ns : NEVER;
	int64_t next_tick = backend->tick ? now + options->interval_ns : NEVER;
	int64_t next_save = needs_rounds(capture) ? now + SAVE_PERIOD_NS : NEVER;

	for (;;) {
		bool resting = now < rest_until;
		int64_t deadline = MIN(MIN(end, next_tick), resting ? rest_until : next_save);
		int readable = wait_until(capture, deadline, !resting, err);
		bool command_ended = command_reap(&capture->command);
		struct caught_signals caught = signals_take();

		if (readable < 0)
			return -1;
		now = clock_ns(CLOCK_MONOTONIC);
		/* Ctrl-C reaches the command too, and its status then says nothing about it. */
		capture->command_ended_it = command_ended && !caught.stop;
		if (caught.stop || command_ended || now >= end)
			return 0;
		if (watch_has_fired(capture->watch)) {
			if (watch_firings(capture->watch) + 1 >= options->firings)
				return 0;
			if (save_firing(capture, err) < 0)
				return -1;
			continue;
		}
		if (caught.save && save_on_request(capture, err) < 0)
			return -1;
		if (backend->tick && is_due(&next_tick, options->interval_ns, now) &&
		    backend->tick(&capture->recording, err) < 0)
			return -1;
		if (readable) {
			if (backend->drain(&capture->recording, err) < 0)
				return -1;
			rest_until = now + REST_NS;
		}
		if (!is_due(&next_save, SAVE_PERIOD_NS, now))
			continue;
		if (chosen_processes_are_gone(options))
			return 0;
		if (backend->check_cpus && backend->check_cpus(&capture->recording, err) < 0)
			return -1;
		if (!options->ring_size && save(capture, err) < 0)
			return -1;
	}
}

static void print_summary(const struct capture *capture)
{
	const struct recording *recording = &capture->recording;
	const struct options *options = capture->options;
	char overwritten[48] = "", contents[128] = "sums of";
	SCOPED(buffer_free) struct buffer next = { 0 };

	if (options->ring_size)
		snprintf(overwritten, sizeof(overwritten), ", %" PRIu64 " overwritten",
			 recording->overwritten);
	if (!capture->backend->keeps_journal)
		snprintf(contents, sizeof(contents), "%" PRIu64 " events, %" PRIu64 " lost%s, in",
			 recording->events, recording->lost, overwritten);
	/* A stream cannot be read again, and a file of sums has no events to diagnose. */
	if (capture->output.is_published) {
		buffer_put_text(&next, "; to see what is wrong: kwork-analyze diagnose ");
		shell_put_path(&next, capture->output.name);
	}
	if (!options->quiet) {
		note("%s %.2f s; wrote %" PRIu64 " bytes to %s%s", contents,
		     (double)(capture->end_ns - capture->start_ns) / NS_PER_SECOND,
		     capture->output.size, capture->output.name, buffer_text(&next));
		if (capture->backend->summarize)
			capture->backend->summarize(recording);
	}
	markers_warn(recording);
	if (recording->lost)
		note("%" PRIu64 " events were lost because a buffer of %" PRIu64
		     " KiB filled up: give a larger %s, or record less with -k",
		     recording->lost, recording->buffer_size >> 10, options_size_flag(options));
}

static void print_failure(const struct capture *capture, const struct error *err)
{
	const struct output *output = &capture->output;

	if (!output->journal.write_failed || !output->journal.written)
		note("%s", err->message);
	else if (output->path.is_stream)
		note("%s: %s", output->name, err->message);
	else if (output->keeps_journal)
		note("%s: %s; the file holds the earlier intervals", output->name, err->message);
	else if (output->is_published)
		note("%s: %s; the file holds the earlier saves", output->name, err->message);
	else
		note("%s: %s; what was written is kept: kwork-analyze reads it as it is, and "
		     "kwork-record --recover makes a standard file of it",
		     output->name, err->message);
}

static int start(struct capture *capture, struct error *err)
{
	const struct options *options = capture->options;
	struct recording *recording = &capture->recording;
	const struct markers *markers = &recording->markers;

	if (capture->backend->start(recording, err) < 0 || markers_start(recording, err) < 0)
		return -1;
	capture->start_ns = clock_ns(CLOCK_MONOTONIC);
	capture->trace_start = trace_now(capture);
	if (describe_start(recording, capture->trace_start, err) < 0)
		return -1;
	watch_start(capture->watch);
	if (!options->command && !options->duration_ns && !options->quiet)
		note("recording; stop with Ctrl-C");
	command_release(&capture->command,
			markers->route == MARKERS_REDIRECTED ? markers->instance.folder : "");
	return 0;
}

static int run(struct capture *capture, struct error *err)
{
	struct recording *recording = &capture->recording;

	if (prepare(capture, err) < 0 || start(capture, err) < 0 || record(capture, err) < 0)
		return -1;
	watch_stop(capture->watch);

	int64_t trace_end = trace_now(capture);

	if (markers_stop(recording, err) < 0 || capture->backend->stop(recording, err) < 0)
		return -1;
	capture->end_ns = clock_ns(CLOCK_MONOTONIC);
	/* A ring has dropped its beginning, so it covers no such period. */
	if (!recording->options->ring_size &&
	    describe_period(recording, capture->trace_start, trace_end, err) < 0)
		return -1;
	return publish(capture, JOURNAL_END, err);
}

int capture_run(const struct backend *backend, struct options *options, const struct plan *plan)
{
	struct capture capture = { .backend = backend, .options = options };
	struct error err;
	int exit_status;

	capture.recording = (struct recording){
		.options = options,
		.plan = plan,
		.journal = &capture.output.journal,
	};
	if (run(&capture, &err) < 0) {
		print_failure(&capture, &err);
		exit_status = !capture.start_ns && capture.command.exit_status
				      ? capture.command.exit_status
				      : EXIT_FAILURE;
	} else {
		print_summary(&capture);
		watch_print(capture.watch, output_file(&capture));
		exit_status = capture.command_ended_it ? capture.command.exit_status : EXIT_SUCCESS;
		if (options->status_if_fired && watch_firings(capture.watch))
			exit_status = (int)options->status_if_fired;
	}
	output_close(&capture.output);
	close_backend(&capture);
	watch_close(capture.watch);
	command_end(&capture.command);
	/* An instance cannot be removed while the command has its trace_marker open. */
	markers_close(&capture.recording.markers);
	free(capture.recording.watched.items);
	free(capture.recording.contenders.items);
	return exit_status;
}
