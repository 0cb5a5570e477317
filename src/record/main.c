/* kwork-record: captures kernel events on a target, for kwork-analyze. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/bpf/summary.h"
#include "record/capture.h"
#include "record/events/list.h"
#include "record/output.h"

#define EXIT_USAGE 2

static int fail(const struct error *err)
{
	note("%s%s", err->message, err->is_usage ? " (see --help)" : "");
	return err->is_usage ? EXIT_USAGE : EXIT_FAILURE;
}

/* NULL if the options rule out the one that the events need. */
static const struct backend *choose_backend(const struct options *options, const struct plan *plan,
					    struct error *err)
{
	if (options->sums)
		return &summary_backend;
	if (!plan->uses_perf)
		return &ftrace_backend;
	if (options->backend && !strcmp(options->backend, "ftrace"))
		error_format(err, "%s needs the perf back end: leave out --backend ftrace",
			     plan->needs_perf);
	else if (options->compression == COMPRESSION_ZLIB)
		error_format(err, "perf.data cannot hold zlib: give --compression zstd or none");
	else
		return &perf_backend;
	err->is_usage = true;
	return NULL;
}

static int record(struct options *options)
{
	SCOPED(plan_free) struct plan plan = { 0 };
	const struct backend *backend;
	struct error err = { 0 };

	if (plan_make(&plan, options, &err) < 0 ||
	    !(backend = choose_backend(options, &plan, &err)))
		return fail(&err);
	if (!options->level)
		options->level = backend == &perf_backend ? USUAL_PERF_LEVEL : 1;
	if (options->action != ACTION_DRY_RUN)
		return capture_run(backend, options, &plan);
	plan_print(&plan, backend->name);
	return EXIT_SUCCESS;
}

static int recover(const struct options *options)
{
	const char *from = options->recover_path;
	struct error warning = { 0 }, err = { 0 };

	if (output_recover(from, options->output ? options->output : from, &warning, &err) < 0)
		return fail(&err);
	if (error_is_set(&warning))
		note("%s: %s; kept what is whole", from, warning.message);
	return EXIT_SUCCESS;
}

static int act(struct options *options)
{
	struct error err = { 0 };

	switch (options->action) {
	case ACTION_HELP:
		return options_print_help(&err) < 0 ? fail(&err) : EXIT_SUCCESS;
	case ACTION_VERSION:
		puts("kwork-record " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	case ACTION_LIST:
		return list_events(options, &err) < 0 ? fail(&err) : EXIT_SUCCESS;
	case ACTION_RECOVER:
		return recover(options);
	default:
		return record(options);
	}
}

/* If one were closed, the output could take its number and receive our messages. */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	SCOPED(options_free) struct options options = { 0 };
	struct error err = { 0 };

	reserve_standard_descriptors();
	messages_start("kwork-record");
	if (options_parse(&options, argc, argv, &err) < 0) {
		err.is_usage = true;
		return fail(&err);
	}

	int status = act(&options);

	if (fflush(stdout) != 0 || ferror(stdout)) {
		note("cannot write to standard output: %s", strerror(errno));
		return EXIT_FAILURE;
	}
	return status;
}
