/* A script's lines as a trace.dat. */
#include <unistd.h>

#include "formats/private.h"
#include "formats/tracedat/write.h"
#include "tests/helper/mktrace.h"

static struct tracedat_writer *writer;
static struct buffer cmdlines, tgids, stack;

static void start(void)
{
	settings.clock = settings.clock ? settings.clock : "local";

	struct tracedat_settings wanted = { .abi = settings.abi,
					    .version = settings.version,
					    .compression = settings.compression,
					    .cpus = settings.cpus,
					    .clock = settings.clock };

	writer = tracedat_writer_new(&wanted, &failure);
	must(writer ? 0 : -1);
	stack = abi_buffer(&settings.abi);
}

static void comm(int32_t tid, int32_t tgid, bool tgid_given, const char *name)
{
	buffer_printf(&cmdlines, "%d %s\n", tid, name);
	if (tgid_given)
		buffer_printf(&tgids, "%d %d\n", tid, tgid);
}

/* The format is all that a trace.dat says of an event that never fired. */
static void enable(struct format *format)
{
	(void)format;
}

static bool directive(const char *name, struct words words)
{
	if (!strcmp(name, "option")) {
		uint16_t id = to_number(take_next(words, "the option's id")->value);
		const struct word *body = take_next(words, "the option's text");

		tracedat_writer_add_option(writer, id, body->value, body->size);
	} else if (!strcmp(name, "instance")) {
		const char *clock = take_text(words, "clock");

		tracedat_writer_instance(writer, take_next(words, "the name")->value,
					 clock ? clock : settings.clock);
	} else {
		return !strcmp(name, "round");
	}
	return true;
}

static bool timed(struct timed_line *line)
{
	int instance = tracedat_writer_instance(writer, line->instance ? line->instance : "",
						settings.clock);

	if (!strcmp(line->name, "lost")) {
		int64_t count = (int64_t)take_number(line->fields, "count", (uint64_t)NO_VALUE);

		must(tracedat_writer_add_loss(writer, instance, line->cpu, line->time, count,
					      &failure));
		return true;
	}
	if (!line->format)
		return false;
	must(tracedat_writer_add_event(writer, instance, line->cpu, line->time, line->payload.data,
				       line->payload.size, &failure));
	if (line->stack.count) {
		struct format *format = find_format("ftrace:kernel_stack");
		struct event sample = { .tid = line->tid,
					.stack = { .addresses = line->stack.items,
						   .depth = line->stack.count,
						   .kernel_depth = line->stack.count } };

		format->wanted = true;
		stack.size = 0;
		tracing_put_stack(&stack, &settings.abi, format->id, false, &sample, line->flags);
		must(tracedat_writer_add_event(writer, instance, line->cpu, line->time, stack.data,
					       stack.size, &failure));
	}
	return true;
}

static void finish(struct tracing_metadata *meta)
{
	int fd = create_output(settings.path);

	buffer_put(&meta->cmdlines, cmdlines.data, cmdlines.size);
	must(tracedat_writer_set_metadata(writer, meta, &failure));
	if (tgids.size)
		tracedat_writer_add_option(writer, TRACEDAT_OPTION_KWORK_TGIDS, tgids.data,
					   tgids.size);
	if (statement.size)
		tracedat_writer_add_option(writer, TRACEDAT_OPTION_KWORK_STATEMENT, statement.data,
					   statement.size);
	must(tracedat_writer_finish(writer, fd, &failure));
	tracedat_writer_free(writer);
	close(fd);
}

const struct target tracedat_target = { start, comm, enable, directive, timed, finish };
