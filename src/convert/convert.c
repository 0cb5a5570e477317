#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "convert/conversion.h"

#define SMALLEST_PAGE 4096
/* A page's header and count of losses, an event's header, and a stack event's own fields. */
#define PAGE_OVERHEAD 64

void conversion_warn(const struct conversion *conversion, const char *format, ...)
{
	char text[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	conversion->options->on_warning(text);
}

/* Payloads are copied as they are, so the output is for the traced machine. */
static struct trace_abi choose_abi(const struct survey *survey)
{
	const struct trace *trace = survey->trace;
	struct trace_abi abi = { trace->info.big_endian, trace->type_table.long_size == 4 ? 4 : 8,
				 SMALLEST_PAGE };
	uint64_t largest = MAX(survey->largest_payload, (uint64_t)survey->deepest_stack * 8);

	while (abi.page_size < largest + PAGE_OVERHEAD)
		abi.page_size *= 2;
	return abi;
}

static void conversion_free(struct conversion *conversion)
{
	free(conversion->symbols.used);
	symtab_free(&conversion->symbols.table);
	survey_free(&conversion->survey);
}

int convert_trace(const struct input *input, const struct convert_options *options, int fd,
		  const char *name, struct convert_result *result, struct error *err)
{
	SCOPED(conversion_free)
	struct conversion conversion = {
		.input = input, .options = options, .result = result, .fd = fd, .output_name = name
	};

	if (survey_take(&conversion, err) < 0 || symbols_seek(&conversion, err) < 0)
		return -1;

	const struct trace *trace = conversion.survey.trace;

	for (size_t i = 0; i < trace->warnings.count; i++)
		options->on_warning(trace->warnings.items[i]);
	if (trace->info.unread_parts)
		conversion_warn(&conversion, "left out what kwork does not read: %s",
				trace->info.unread_parts);
	conversion.abi = choose_abi(&conversion.survey);
	*result = (struct convert_result){ .has_symbols = conversion.symbols.table.symbols.count };
	return options->format == CONVERT_TO_PERF ? convert_to_perf(&conversion, err)
						  : convert_to_tracedat(&conversion, err);
}
