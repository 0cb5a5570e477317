/*
 * Each job runs the report as if its trace were the only one, except that its rows name the trace.
 * Text is then the reports one after another, and a comparison of their headlines. CSV has the
 * first header only, and JSON is one array.
 */
#include "analyze/fleet/several.h"

#include "analyze/fleet/headlines.h"
#include "analyze/fleet/trace_list.h"
#include "analyze/fleet/workers.h"
#include "analyze/io/destination.h"
#include "analyze/live/live.h"
#include "base/files/inputs.h"
#include "cli/messages.h"
#include "store/functions/functions.h"

struct joiner {
	struct invocation *call;
	struct word_list paths;
	enum row_format format;
	struct sink *sink;
	sqlite3 *headlines;
	struct buffer header; /* of CSV, once it is written */
	bool has_output, has_failure, has_breach;
	size_t skipped;
};

static int report_on_one(void *context, size_t index, int reply_fd, struct error *err)
{
	const struct joiner *joiner = context;
	struct invocation *call = joiner->call;

	call->operands.count = call->command->most_operands - 1;
	*array_push(&call->operands) = call->one_of_several = joiner->paths.items[index];
	call->headlines_fd = reply_fd;
	parameter_set(call, "input", text_cell(NULL));
	parameter_set(call, "output", text_cell(NULL));
	return call->command->run(call, err);
}

/* Gives how much of the start of a job's output is not wanted. */
static size_t unwanted_start(const struct joiner *joiner)
{
	if (joiner->format == ROWS_JSON)
		return joiner->has_output ? 0 : strlen(",");
	return joiner->has_output ? joiner->header.size : 0;
}

/*
 * 1 if a job's rows fit under the header of CSV, 0 if not, or -1. A user's report may have the
 * fields of an event as its columns, and those differ between kernels.
 */
static int fits_header(struct joiner *joiner, const struct file *output, struct error *err)
{
	SCOPED(buffer_free) struct buffer start = { 0 };
	struct buffer *header = &joiner->header;

	if (joiner->format != ROWS_CSV || !output->size)
		return 1;
	if (file_read_block(output, 0, MIN(output->size, SINK_SIZE), &start, err) < 0)
		return -1;

	size_t size = MIN(strcspn(buffer_text(&start), "\n") + 1, start.size);

	if (!header->size)
		buffer_put(header, start.data, size);
	return size == header->size && !memcmp(header->data, start.data, size);
}

static int append_output(struct joiner *joiner, const struct job_result *result, struct error *err)
{
	SCOPED(buffer_free) struct buffer bytes = { 0 };
	struct cell name = text_cell(joiner->paths.items[result->index]);

	if (joiner->format == ROWS_TEXT) {
		sink_put_text(joiner->sink, joiner->has_output ? "\n==> " : "==> ");
		cell_put_text(joiner->sink, &name);
		sink_put_text(joiner->sink, " <==\n");
		joiner->has_output = true;
	}
	for (uint64_t at = 0; at < result->output.size; at += bytes.size) {
		if (file_read_block(&result->output, at, MIN(result->output.size - at, SINK_SIZE),
				    &bytes, err) < 0)
			return -1;

		size_t unwanted = at ? 0 : unwanted_start(joiner);

		sink_put(joiner->sink, bytes.data + unwanted, bytes.size - unwanted);
		joiner->has_output = true;
	}
	return sink_flush(joiner->sink, err);
}

/* A job that fails after its reply has written whole rows, as `check` does for a limit in doubt. */
static int join_result(void *context, const struct job_result *result, struct error *err)
{
	struct joiner *joiner = context;
	bool has_rows = result->status != EXIT_FAILED || result->reply.size;
	int fits = has_rows ? fits_header(joiner, &result->output, err) : 1;

	if (fits < 0)
		return -1;
	if (!fits)
		message(MESSAGE_ERROR,
			"%s: its columns differ from those of the traces before it; name the "
			"columns in the query, or use --json",
			joiner->paths.items[result->index]);
	joiner->has_failure |= result->status == EXIT_FAILED;
	joiner->has_breach |= result->status == CHECK_BREACHED;
	if (!has_rows || !fits) {
		joiner->skipped++;
		return headlines_skip(joiner->headlines, joiner->paths.items[result->index], err);
	}
	return append_output(joiner, result, err) < 0
		       ? -1
		       : headlines_take(joiner->headlines, &result->reply, err);
}

static int join_all(struct joiner *joiner, struct error *err)
{
	const struct workers workers = { &joiner->paths, report_on_one, join_result, joiner };

	if (joiner->format == ROWS_JSON)
		sink_put_char(joiner->sink, '[');
	if (workers_run(&workers, err) < 0)
		return -1;
	if (joiner->format == ROWS_JSON)
		sink_put_text(joiner->sink, joiner->has_output ? "\n]\n" : "]\n");
	if (joiner->skipped == joiner->paths.count)
		return error_set(err, "no trace could answer");
	return joiner->format == ROWS_TEXT ? headlines_compare(joiner->headlines, joiner->sink, err)
					   : 0;
}

int run_on_each_trace(struct invocation *call, struct error *err)
{
	const struct command *command = call->command;
	SCOPED(scoped_free) struct word_list paths = { 0 };
	int status = command->traits & RUNS_ON_EACH && !wants_live(call) &&
				     call->operands.count + 1 >= command->most_operands
			     ? trace_list_read(&paths, call, command->most_operands - 1, err)
			     : 0;

	if (status <= 0)
		return status < 0 ? -1 : command->run(call, err);

	const char *output = parameter_text(call, "output");
	struct destination *out =
		inputs_check_output(output, err) < 0 ? NULL : destination_open(output, err);

	if (!out)
		return -1;

	struct joiner joiner = { .call = call,
				 .paths = paths,
				 .format = invocation_row_style(call).format,
				 .sink = &out->sink,
				 .headlines = headlines_open() };

	status = destination_close(out, join_all(&joiner, err), err);
	functions_close(joiner.headlines);
	buffer_free(&joiner.header);
	if (status < 0)
		return -1;
	if (joiner.skipped)
		return error_set(err, "%zu of %zu traces %s skipped", joiner.skipped, paths.count,
				 joiner.skipped == 1 ? "was" : "were");
	return joiner.has_failure ? EXIT_FAILED : joiner.has_breach ? CHECK_BREACHED : 0;
}
