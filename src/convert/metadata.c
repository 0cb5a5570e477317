#include <inttypes.h>

#include "convert/conversion.h"

/* Puts the kernel's strings in the form of printk_formats in tracefs. */
static void put_strings(const struct map *strings, struct buffer *out)
{
	FOR_EACH_ENTRY(entry, strings) {
		const char *text = entry->value;

		buffer_printf(out, "0x%" PRIx64 " : \"", entry->key);
		for (; *text; text++) {
			if (strchr("\n\t\"", *text))
				buffer_put_text(out, "\\");
			buffer_put(out, *text == '\n' ? "n" : *text == '\t' ? "t" : text, 1);
		}
		buffer_put_text(out, "\"\n");
	}
}

static void put_names(const struct conversion *conversion, struct buffer *out)
{
	const struct task_set *tasks = &conversion->survey.model->tasks;

	FOR_EACH_TASK(task, tasks) {
		if (tasks_latest(tasks, task->tid) != task || !task->comm || !task->comm[0])
			continue;
		buffer_printf(out, "%" PRId32 " ", task->tid);
		/* The list has no way to quote a line break. */
		for (const char *at = task->comm; *at; at++)
			buffer_put(out, *at == '\n' ? "?" : at, 1);
		buffer_put_text(out, "\n");
	}
}

void metadata_fill(const struct conversion *conversion, struct tracing_metadata *meta)
{
	const struct trace *trace = conversion->survey.trace;

	put_strings(&trace->kernel_strings, &meta->printk_formats);
	put_names(conversion, &meta->cmdlines);
	for (size_t i = 0; i < trace->type_table.types.count; i++) {
		const struct event_type *type = trace->type_table.types.items[i];

		if (type->recorded && type->format_text && type->system &&
		    cut_keeps_type(conversion->options, type))
			tracing_add_format(meta, type->system, type->format_text,
					   strlen(type->format_text));
	}
}
