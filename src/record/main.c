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
	note("%s", err->message);
	return EXIT_FAILURE;
}

static int misuse(const struct error *err)
{
	note("%s (see --help)", err->message);
	return EXIT_USAGE;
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
	return NULL;
}

static int record(const struct options *options)
{
	const struct backend *backend;
	struct plan plan;
	struct error err;
	int status = EXIT_SUCCESS;

	if (plan_make(&plan, options, &err) < 0)
		status = plan.is_misuse ? misuse(&err) : fail(&err);
	else if (!(backend = choose_backend(options, &plan, &err)))
		status = misuse(&err);
	else if (options->action == ACTION_DRY_RUN)
		plan_print(&plan, backend->name);
	else
		status = capture_run(backend, options, &plan);
	plan_free(&plan);
	return status;
}

static int recover(const struct options *options)
{
	const char *from = options->recover_path;
	struct error warning = { .message = "" }, err;

	if (output_recover(from, options->output ? options->output : from, &warning, &err) < 0)
		return fail(&err);
	if (warning.message[0])
		note("%s: %s; kept what is whole", from, warning.message);
	return EXIT_SUCCESS;
}

static int act(const struct options *options)
{
	struct error err;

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
	struct options options;
	struct error err;

	reserve_standard_descriptors();
	messages_start("kwork-record");

	int status = options_parse(&options, argc, argv, &err) < 0 ? misuse(&err) : act(&options);

	options_free(&options);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		note("cannot write to standard output: %s", strerror(errno));
		return EXIT_FAILURE;
	}
	return status;
}
