/* Counters' names are stored in parts, so that SQL can tell which belong in one ratio. */
#include "store/write/loader.h"

/* These modifiers change what is counted. The others change only how it is counted. */
#define SCOPE_LETTERS "ukhIGH"
#define MODIFIER_LETTERS SCOPE_LETTERS "pPSDWebRX"

static bool are_modifiers(const char *text, size_t size)
{
	return size && strspn(text, MODIFIER_LETTERS) >= size;
}

/* Takes NAME:MODIFIERS, NAME/TERMS/MODIFIERS and PMU/NAME[:MODIFIERS][,TERMS]/MODIFIERS. */
static void put_name_parts(struct row *row, const char *text)
{
	const char *open = strchr(text, '/'), *close = strrchr(text, '/'), *name = text;
	size_t size = strcspn(text, "/");
	char scope[sizeof(SCOPE_LETTERS)] = "";

	if (open != close && open[1 + strcspn(open + 1, "=,/")] != '=' && open + 1 != close) {
		row_put_sized_text(row, text, size);
		name = open + 1;
		size = strcspn(name, ",/");
	} else {
		row_put_null(row);
	}

	const char *colon = memrchr(name, ':', size);
	size_t tail = colon ? (size_t)(name + size - colon) : 0;

	if (colon && !are_modifiers(colon + 1, tail - 1))
		tail = 0;
	for (const char *letter = SCOPE_LETTERS; *letter; letter++)
		if (memchr(name + size - tail, *letter, tail) || (close && strchr(close, *letter)))
			scope[strlen(scope)] = *letter;
	row_put_sized_text(row, name, size - tail);
	row_put_text(row, scope);
}

void note_counts(struct loader *loader, const struct event *event)
{
	counters_take(loader->model, event, loader->event_count);
}

void load_counters(struct loader *loader)
{
	const struct counter_set *set = &loader->model->counters;
	struct row *row = &loader->row;

	for (size_t i = 0; i < set->types.count; i++) {
		const struct counted_type *counted = &set->types.items[i];

		if (!counted->type)
			continue;
		row_start_keyed(row);
		row_put_text(row, counted->type->full_name);
		put_name_parts(row, counted->type->full_name);
		row_put_integer(row, counted->leader ? counted->leader->index + 1 : NO_VALUE);
		loader_append_at(loader, "counter_types", counted->type->index + 1);
	}
	if (set->impossible)
		loader_warn(loader, "%lld counts are too large to be true, and are left out",
			    (long long)set->impossible);
}
