#include "tests/formats/drain.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "event/print/format.h"
#include "formats/summary/summary.h"

static uint64_t sum_bytes(const char *bytes, size_t size)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < size; i++)
		sum = sum * 31 + (uint8_t)bytes[i];
	return sum;
}

static uint64_t sum_text(const char *text)
{
	return text ? sum_bytes(text, strlen(text)) : 0;
}

uint64_t drain_fields(const struct event *event)
{
	uint64_t sum = sum_text(event->type->full_name);

	for (uint32_t i = 0; i < event->type->field_count; i++) {
		const struct field *field = &event->type->fields[i];
		size_t size;
		const char *bytes = field_bytes(field, event, &size);

		sum += field->kind == FIELD_INTEGER ? (uint64_t)field_integer(field, event)
						    : sum_bytes(bytes, size);
	}
	return sum;
}

static uint64_t sum_event(const struct event *event)
{
	uint64_t sum = (uint64_t)event->time;

	if (event->time < 0 || event->cpu < -1)
		abort();
	if (event->kind == EVENT_COMM)
		return sum + sum_text(event->comm);
	if (event->kind == EVENT_MMAP)
		return sum + sum_text(event->mmap->path);
	if (event->kind != EVENT_SAMPLE)
		return sum;
	for (uint32_t i = 0; i < event->stack.depth; i++)
		sum += event->stack.addresses[i] +
		       (event->stack.names ? sum_text(event->stack.names[i]) : 0);
	for (uint32_t i = 0; event->counters && i < event->counters->count; i++)
		sum += event->counters->values[i].value +
		       sum_text(event->counters->values[i].type->name);
	return sum + drain_fields(event);
}

static int drain_summary(struct trace *trace, struct drained *result)
{
	struct summary_interval interval;
	struct summary_buckets buckets;
	struct summary_row row;
	int status;

	while ((status = summary_next_interval(trace, &interval, &result->error)) > 0) {
		while ((status = summary_next_row(trace, &row, &result->error)) > 0)
			result->checksum +=
				sum_text(row.class) + sum_text(row.name) + sum_text(row.comm);
		while (status >= 0 &&
		       (status = summary_next_histogram(trace, &row, &buckets, &result->error)) > 0)
			result->checksum += sum_text(row.class) + (uint64_t)buckets.counts[0];
		if (status < 0)
			break;
	}
	result->warnings = trace->warnings.count;
	return status;
}

static int drain_trace(struct trace *trace, struct drained *result)
{
	struct buffer symbols = { 0 };
	struct event event;
	int status;

	if (trace_is_summary(trace))
		return drain_summary(trace, result);
	while ((status = trace_next(trace, &event, &result->error)) > 0) {
		result->samples += event.kind == EVENT_SAMPLE;
		result->gaps += event.kind == EVENT_GAP;
		result->checksum += sum_event(&event);
	}
	if (status == 0)
		status = trace_read_kallsyms(trace, &symbols, &result->error);
	for (size_t i = 0; i < trace->type_table.types.count; i++) {
		struct value_name names[8];

		print_format_value_names(trace->type_table.types.items[i], names,
					 ARRAY_SIZE(names));
	}
	result->warnings = trace->warnings.count;
	buffer_free(&symbols);
	return status;
}

struct drained drain_path(const char *path, const struct trace_options *options)
{
	struct drained result = { .failed = true };
	struct input input;

	if (input_open(&input, path, &result.error) < 0)
		return result;

	struct trace *trace = trace_open(&input, options, &result.error);

	result.failed = !trace || drain_trace(trace, &result) < 0;
	trace_close(trace);
	input_close(&input);
	return result;
}

struct drained drain_bytes(const void *data, size_t size, const struct trace_options *options)
{
	struct file file = { .fd = memfd_create("trace", 0) };
	struct error err;
	char path[32];

	if (file.fd < 0 || write_all(file.fd, data, size, &err) < 0)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file.fd);

	struct drained result = drain_path(path, options);

	file_close(&file);
	return result;
}
