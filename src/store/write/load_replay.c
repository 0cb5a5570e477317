/* These tables let the rows of the ev_ tables be printed and replayed as the events they were. */
#include <stdlib.h>

#include "store/write/loader.h"

void load_task_name(struct loader *loader, const struct event *event)
{
	struct cpu_state *cpu = model_cpu(loader->model, event->cpu);
	struct task *task = tasks_of_event(loader->model, cpu, event);
	struct row *row = &loader->row;

	if (!task->comm || task->id == NO_VALUE)
		return;
	/* The model keeps one copy of each name, so comparing the pointers is enough. */
	if (task->stored_comm == task->comm)
		return;
	task->stored_comm = task->comm;
	row_start_keyed(row);
	row_put_integer(row, task->id);
	row_put_text(row, task->comm);
	loader_append_at(loader, "task_names", loader->event_count);
}

void load_repeat(struct loader *loader, const struct event *event)
{
	if (event->origin == loader->model->bindings.items[event->type->index]->origin)
		return;
	row_start_keyed(&loader->row);
	loader_append_at(loader, "_repeats", loader->event_count);
}

static const char *kind_of(const struct field *field)
{
	if (field->kind == FIELD_INTEGER)
		return field->is_pointer ? "pointer" : "integer";
	if (field->place == FIELD_MESSAGE)
		return "message";
	return field->kind == FIELD_TEXT ? "text" : "bytes";
}

void load_event_fields(struct loader *loader, const struct event_type *type)
{
	struct row *row = &loader->row;
	int64_t position = 0;

	for (uint32_t i = 0; type->is_tracepoint && i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		if (field->is_common)
			continue;
		row_start(row);
		row_put_integer(row, type->index + 1);
		row_put_integer(row, position++);
		row_put_text(row, field->name);
		row_put_text(row, field->c_type);
		row_put_text(row, kind_of(field));
		row_put_integer(row, field->size);
		row_put_integer(row, field->element_size ? field->element_size : NO_VALUE);
		row_put_integer(row, field->is_signed);
		loader_append(loader, "event_fields");
	}
}

static int compare_as_rowids(const void *left, const void *right)
{
	int64_t a = (int64_t)((const struct map_slot *)left)->key;
	int64_t b = (int64_t)((const struct map_slot *)right)->key;

	return (a > b) - (a < b);
}

void load_kernel_strings(struct loader *loader)
{
	const struct map *strings = &loader->trace->kernel_strings;
	SCOPED(scoped_free) struct map_slot *sorted = allocate(strings->count, sizeof(*sorted));
	size_t count = 0;

	FOR_EACH_ENTRY(entry, strings)
		sorted[count++] = *entry;
	qsort(sorted, count, sizeof(*sorted), compare_as_rowids);
	for (size_t i = 0; i < count; i++) {
		row_put_text(row_start_keyed(&loader->row), sorted[i].value);
		loader_append_at(loader, "kernel_strings", (int64_t)sorted[i].key);
	}
}
