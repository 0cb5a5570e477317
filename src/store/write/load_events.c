/* Each type of event goes into an ev_ table of its own, and into the counts. */
#include <ctype.h>
#include <stdio.h>

#include "base/limits.h"
#include "model/stacks.h"
#include "store/write/loader.h"

#define LONGEST_NAME 200
#define NAME_ROOM (LONGEST_NAME + 16)

/* These columns stand before the event's own fields, and after them. */
static const char *const leading_columns[] = { "ts", "common_cpu", "common_tid" };
static const char *const trailing_columns[] = {
	"common_task", "common_flags", "common_preempt_count", "common_stack", "common_seq",
};
/* A counter's sample has these in place of fields. */
static const char *const sample_columns[] = { "ip", "in_user", "period" };

/* Names from a file become plain words, so that nobody needs to quote them. */
static void make_word(char *word, const char *prefix, const char *system, const char *name)
{
	snprintf(word, LONGEST_NAME, "%s%s%s%s", prefix, system ? system : "", system ? "_" : "",
		 name);
	for (char *at = word; *at; at++)
		if (!isascii(*at) || !isalnum((unsigned char)*at))
			*at = '_';
}

static struct interned *add_name(struct intern_set *taken, const char *word)
{
	char lower[SQL_LONGEST_NAME];

	return intern(taken, lower, sql_fold_name(lower, word, strlen(word)));
}

/* Gives false if @word was taken already. */
static bool take_name(struct intern_set *taken, const char *word)
{
	uint32_t before = taken->count;

	return add_name(taken, word)->id > before;
}

/* Adds _2, _3 and so on until @word can be taken. The `data` of a name counts its clashes. */
static void settle_clash(struct intern_set *taken, char *word)
{
	size_t size = strlen(word);

	if (take_name(taken, word))
		return;

	struct interned *first = add_name(taken, word);
	unsigned *clashes = first->data =
		first->data ?: arena_alloc(&taken->arena, sizeof(*clashes));

	do
		snprintf(word + size, NAME_ROOM - size, "_%u", 1 + ++*clashes);
	while (!take_name(taken, word));
}

/* Such a field's column has no type. It holds the text if that is known, else the address. */
static bool points_to_text(const struct field *field)
{
	return field->is_pointer && field->kind == FIELD_INTEGER &&
	       !strcmp(field->c_type, "const char *");
}

static void define_table(struct buffer *sql, const void *subject)
{
	const struct event_type *type = subject;
	static const char *const sql_types[] = {
		[FIELD_INTEGER] = "INTEGER", [FIELD_TEXT] = "TEXT", [FIELD_BYTES] = "BLOB"
	};
	SCOPED(intern_free) struct intern_set taken = { 0 };
	char word[NAME_ROOM];

	for (size_t i = 0; i < ARRAY_SIZE(trailing_columns); i++)
		take_name(&taken, trailing_columns[i]);
	for (size_t i = 0; i < ARRAY_SIZE(leading_columns); i++) {
		take_name(&taken, leading_columns[i]);
		buffer_printf(sql, "%s%s INTEGER", i ? ", " : "(", leading_columns[i]);
	}
	for (size_t i = 0; !type->is_tracepoint && i < ARRAY_SIZE(sample_columns); i++) {
		take_name(&taken, sample_columns[i]);
		buffer_printf(sql, ", %s INTEGER", sample_columns[i]);
	}
	for (uint32_t i = 0; type->is_tracepoint && i < type->field_count; i++) {
		if (type->fields[i].is_common)
			continue;
		make_word(word, "", NULL, type->fields[i].name);
		settle_clash(&taken, word);
		buffer_printf(sql, ", \"%s\" %s", word,
			      points_to_text(&type->fields[i]) ? ""
							       : sql_types[type->fields[i].kind]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(trailing_columns); i++)
		buffer_printf(sql, ", %s INTEGER", trailing_columns[i]);
	buffer_put_text(sql, " PRIMARY KEY)");
}

static size_t count_columns(const struct event_type *type)
{
	size_t count = ARRAY_SIZE(leading_columns) + ARRAY_SIZE(trailing_columns);

	if (!type->is_tracepoint)
		return count + ARRAY_SIZE(sample_columns);
	for (uint32_t i = 0; i < type->field_count; i++)
		count += !type->fields[i].is_common;
	return count;
}

static void find_common_fields(struct event_feed *feed, const struct event_type *type)
{
	for (uint32_t i = 0; type->is_tracepoint && i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		if (field->is_common && field->offset == 3 && field->kind == FIELD_INTEGER)
			feed->preempt_count = field;
		if (field->is_common && i == feed->leading_common_fields)
			feed->leading_common_fields++;
	}
}

static struct event_feed *start_feed(struct loader *loader, const struct event_type *type)
{
	char name[NAME_ROOM], short_name[NAME_ROOM];

	make_word(name, "ev_", type->system, type->name);
	make_word(short_name, "ev_", NULL, type->name);
	settle_clash(&loader->event_table_names, name);
	array_extend_to(&loader->events, (size_t)type->index + 1);

	struct event_feed *feed = &loader->events.items[type->index];

	find_common_fields(feed, type);
	feed->table_name = arena_strdup(&loader->arena, name);
	feed->short_name = type->system ? arena_strdup(&loader->arena, short_name) : NULL;
	if (needs_table(loader->needs, name) || needs_table(loader->needs, short_name) ||
	    needs_table(loader->needs, EVERY_EVENT_TABLE))
		feed->table = table_file_declare_unchecked(&loader->file, feed->table_name,
							   define_table, type, count_columns(type));
	return feed;
}

static inline struct event_feed *feed_of(struct loader *loader, const struct event_type *type)
{
	if (likely(type->index < loader->events.count &&
		   loader->events.items[type->index].table_name))
		return &loader->events.items[type->index];
	return start_feed(loader, type);
}

static void put_integer_field(struct loader *loader, const struct field *field,
			      const struct event *event)
{
	int64_t value = field_integer(field, event);
	const char *text = points_to_text(field)
				   ? map_get(&loader->trace->kernel_strings, (uint64_t)value)
				   : NULL;

	if (text)
		row_put_text(&loader->row, text);
	else if (!field_is_present(field, event) || (value == NO_VALUE && field->is_optional))
		row_put_null(&loader->row);
	else
		row_put_any_integer(&loader->row, value);
}

static void put_field(struct loader *loader, const struct field *field, const struct event *event)
{
	struct row *row = &loader->row;
	size_t size;

	if (field->kind == FIELD_INTEGER) {
		put_integer_field(loader, field, event);
		return;
	}

	const char *bytes = field_bytes(field, event, &size);

	if (field->kind == FIELD_TEXT)
		row_put_sized_text(row, bytes, size);
	else
		row_put_blob(row, bytes, size);
}

/* Integers are gathered, since a run of them is stored more quickly than each on its own. */
static void store_event(struct loader *loader, const struct event_feed *feed,
			const struct event *event)
{
	const struct event_type *type = event->type;
	struct model *model = loader->model;
	struct row *row = row_start(&loader->row);
	int64_t integers[ROW_MOST_COLUMNS];
	size_t count = 0;

	integers[count++] = event->time;
	integers[count++] = known_or_none(event->cpu);
	integers[count++] = known_or_none(event->tid);
	if (!type->is_tracepoint) {
		integers[count++] = event->ip ? (int64_t)event->ip : NO_VALUE;
		integers[count++] = event->in_user;
		integers[count++] = (int64_t)event->period;
	}
	for (uint32_t i = feed->leading_common_fields; type->is_tracepoint && i < type->field_count;
	     i++) {
		const struct field *field = &type->fields[i];

		if (field->is_common)
			continue;
		if (field->kind == FIELD_INTEGER && !points_to_text(field) &&
		    (integers[count] = field_integer(field, event)) != NO_VALUE) {
			count++;
		} else {
			row_put_integers(row, integers, count);
			count = 0;
			put_field(loader, field, event);
		}
	}
	integers[count++] = tasks_of_event(model, model_cpu(model, event->cpu), event)->id;
	integers[count++] = field_integer(type->common_flags, event);
	integers[count++] = field_integer(feed->preempt_count, event);
	integers[count++] = event->stack.depth ? stacks_find(model, event) : NO_VALUE;
	if (!row->types_size) {
		row_queue_put_integers(&loader->file.queue, feed->table, loader->event_count, 0,
				       integers, count);
		return;
	}
	row_put_integers(row, integers, count);
	row_put_null(row);
	row_queue_put(&loader->file.queue, feed->table, loader->event_count, row);
}

void load_event(struct loader *loader, const struct event *event)
{
	const struct event_feed *feed = feed_of(loader, event->type);

	if (feed->table)
		store_event(loader, feed, event);
}

static void add_to_totals(struct loader *loader, const struct event_tally *tally)
{
	const struct total sums = {
		.key = { tally->source, NO_VALUE, known_or_none(tally->cpu), NO_VALUE },
		.count = tally->count,
		.total = NO_VALUE,
		.self = NO_VALUE,
		.min = NO_VALUE,
		.max = NO_VALUE,
		.max_start = tally->first,
		.first = tally->first,
		.last = tally->last,
	};

	if (tally->count)
		totals_merge(&loader->event_totals, &sums);
}

/* Makes room for the usual types on each CPU, and for more of them where CPUs are few. */
static void start_tallies(struct loader *loader)
{
	const size_t types = 16, fewest_cpus = 32, most_cpus = 2000;
	struct event_tallies *tallies = &loader->tallies;

	tallies->stride = MIN(MAX(loader->trace->info.cpu_count, fewest_cpus), most_cpus) | 1;
	tallies->count = (size_t)1 << log2_bucket((int64_t)(tallies->stride * types));
	tallies->items = arena_alloc(&loader->arena, tallies->count * sizeof(*tallies->items));
}

/* The tallies are small enough to stay in the CPU's cache, which the totals are not. */
void count_event(struct loader *loader, const struct event *event)
{
	const struct selection *selection = &loader->event_totals.selection;
	uint32_t source = event->type->index + 1;
	const struct event_tallies *tallies = &loader->tallies;

	if (event->time < selection->from || event->time > selection->to)
		return;
	if (unlikely(!tallies->count))
		start_tallies(loader);

	struct event_tally *tally =
		&tallies->items[(source * tallies->stride + (size_t)event->cpu) &
				(tallies->count - 1)];

	if (unlikely(tally->source != source || tally->cpu != event->cpu)) {
		add_to_totals(loader, tally);
		*tally = (struct event_tally){ source, event->cpu, 0, event->time, event->time };
	}
	tally->count++;
	tally->first = MIN(tally->first, event->time);
	tally->last = MAX(tally->last, event->time);
}

void load_event_totals(struct loader *loader)
{
	for (size_t i = 0; i < loader->tallies.count; i++)
		add_to_totals(loader, &loader->tallies.items[i]);
	load_totals(loader, "event_totals", &loader->event_totals);
	totals_free(&loader->event_totals);
	loader->event_totals = (struct totals){ 0 };
}

static void define_short_name(struct buffer *sql, const void *table_name)
{
	buffer_printf(sql, "AS SELECT * FROM %s", (const char *)table_name);
}

/* A view takes nearly as much of a connection's memory as a table, so it must be asked for. */
static void create_short_name(struct loader *loader, struct event_feed *feed)
{
	if (!take_name(&loader->event_table_names, feed->short_name))
		feed->short_name = NULL;
	else if (feed->table && needs_table(loader->needs, feed->short_name))
		table_file_declare_unchecked(&loader->file, feed->short_name, define_short_name,
					     feed->table_name, 0);
}

static void store_type(struct loader *loader, const struct event_type *type,
		       const struct event_feed *feed)
{
	const struct binding *binding = model_first_binding(loader->model, type);
	struct row *row = row_start_keyed(&loader->row);

	row_put_text(row, type->full_name);
	row_put_text(row, type->system);
	row_put_text(row, type->name);
	row_put_integer(row, type->is_tracepoint);
	row_put_integer(row, binding ? binding->count : 0);
	row_put_text(row, feed->table_name);
	row_put_text(row, feed->short_name);
	row_put_text(row, type->print_format);
	loader_append_at(loader, "event_types", type->index + 1);
	load_event_fields(loader, type);
	if (binding && binding->repeats)
		loader_warn(loader,
			    "%s was recorded more than once; reports use the first recording and "
			    "leave out %lld events",
			    type->full_name, (long long)binding->repeats);
}

void load_event_types(struct loader *loader)
{
	const struct type_table *type_table = &loader->trace->type_table;
	SCOPED(intern_free) struct intern_set claimed = { 0 };

	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded ||
		    model_first_binding(loader->model, type_table->types.items[i]))
			feed_of(loader, type_table->types.items[i]);
	/* A short name that two types would like goes to neither. */
	for (size_t i = 0; i < loader->events.count; i++) {
		const char *name = loader->events.items[i].short_name;

		if (name && !take_name(&claimed, name))
			take_name(&loader->event_table_names, name);
	}
	for (size_t i = 0; i < loader->events.count; i++) {
		struct event_feed *feed = &loader->events.items[i];

		if (feed->short_name)
			create_short_name(loader, feed);
		if (feed->table_name)
			store_type(loader, type_table->types.items[i], feed);
	}
	/* All names are settled, and with many types the writing of the schema needs the room. */
	intern_free(&loader->event_table_names);
	if (needs_table(loader->needs, ALL_EVENTS))
		declare_all_events(loader);
}
