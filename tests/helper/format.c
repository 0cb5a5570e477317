#include "tests/helper/format.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/containers/intern.h"

static ARRAY(struct format *) formats;
static struct intern_set names;

uint32_t type_size(const struct trace_abi *abi, const char *type)
{
	if (strchr(type, '*'))
		return abi->long_size;
	if (strstr(type, "__data_loc"))
		return 4;
	if (strstr(type, "64") || strstr(type, "long long"))
		return 8;
	if (strstr(type, "long"))
		return abi->long_size;
	if (strstr(type, "short") || strstr(type, "16"))
		return 2;
	return strstr(type, "char") || strchr(type, '8') || strstr(type, "bool") ? 1 : 4;
}

/* The number after @label, or 0. Tests give damaged formats on purpose, so nothing here fails. */
static uint32_t number_after(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? (uint32_t)strtoul(at + strlen(label), NULL, 10) : 0;
}

static void parse_field(const struct trace_abi *abi, struct format *format, char *line)
{
	struct script_field field = { .offset = number_after(line, "offset:"),
				      .size = number_after(line, "size:") };

	line[strcspn(line, ";")] = '\0';

	size_t length = strlen(line);
	char *bracket = length && line[length - 1] == ']' ? strrchr(line, '[') : NULL;

	if (bracket)
		*bracket = '\0';

	char *name = line + strlen(line);

	while (name > line && name[-1] != ' ' && name[-1] != '*')
		name--;
	if (field.offset > UINT16_MAX || field.size > UINT16_MAX)
		return;
	snprintf(field.name, sizeof(field.name), "%s", name);
	*name = '\0';

	const char *located = strstr(line, "_loc ");

	field.text = strstr(line, "char") && !strchr(line, '*');
	field.item_size = type_size(abi, located ? located : line);
	if (located && field.size == 4)
		field.shape = strstr(line, "__rel_loc") ? FIELD_REL_LOC : FIELD_DATA_LOC;
	else if (bracket || !field.size || field.size > 8)
		field.shape = FIELD_ARRAY;
	*array_push(&format->fields) = field;
	format->fixed_size = MAX(format->fixed_size, field.offset + field.size);
}

static void register_name(const char *name, struct format *format)
{
	intern(&names, name, strlen(name))->data = format;
}

struct format *add_format(const struct trace_abi *abi, const char *system, struct buffer text)
{
	struct format *format = allocate(1, sizeof(*format));
	char *copy = allocated(strdup(buffer_text(&text))), *rest = copy;
	char full_name[sizeof(format->system) + sizeof(format->name)];

	format->text = text;
	format->id = number_after(copy, "ID:");
	snprintf(format->system, sizeof(format->system), "%s", system);
	while (rest) {
		char *line = strsep(&rest, "\n");

		line += strspn(line, " \t");
		if (!strncmp(line, "name: ", 6))
			snprintf(format->name, sizeof(format->name), "%s", line + 6);
		else if (!strncmp(line, "field:", 6))
			parse_field(abi, format, line + 6);
	}
	free(copy);
	snprintf(full_name, sizeof(full_name), "%s:%s", format->system, format->name);

	struct format *earlier = find_format(full_name);

	if (earlier && earlier->wanted)
		die("the format of %s is already in use", full_name);
	register_name(full_name, format);
	register_name(format->name, format);
	*array_push(&formats) = format;
	return format;
}

struct format *find_format(const char *name)
{
	struct interned *entry = intern_find(&names, name, strlen(name));

	return entry ? entry->data : NULL;
}

void store_wanted_formats(struct tracing_metadata *meta)
{
	for (size_t i = 0; i < formats.count; i++) {
		const struct format *format = formats.items[i];

		if (format->wanted)
			tracing_add_format(meta, format->system, format->text.data,
					   format->text.size);
	}
}

/* Appends a text with its NUL, or a list of numbers. */
static void put_items(struct buffer *out, const struct script_field *field, const struct word *word)
{
	static number_list numbers;

	if (field->text) {
		buffer_put(out, word ? word->value : "", word ? word->size + 1 : 1);
		return;
	}
	to_numbers(word ? word->value : NULL, &numbers);
	for (size_t i = 0; i < numbers.count; i++)
		buffer_put_unsigned(out, field->item_size, numbers.items[i]);
}

static void fill_array(struct buffer *payload, const struct script_field *field,
		       const struct word *word)
{
	size_t end = payload->size;

	put_items(payload, field, word);

	size_t size = payload->size - end;

	if (field->shape != FIELD_ARRAY) {
		size_t base = field->shape == FIELD_REL_LOC ? field->offset + 4 : 0;

		store_unsigned(payload->data + field->offset, 4, size << 16 | (end - base),
			       payload->swap);
	} else if (field->size) {
		/* A text may fill its array and leave no room for the NUL. */
		if (size - field->text > field->size)
			die("the value of %s is longer than its %u bytes", field->name,
			    field->size);
		memmove(payload->data + field->offset, payload->data + end, MIN(size, field->size));
		payload->size = end;
	}
}

static struct word *take_value(struct words values, const char *name)
{
	for (size_t i = 0; i < values.count; i++) {
		struct word *word = &values.items[i];

		if (!word->taken && word->key && !strcmp(word->key, name)) {
			word->taken = true;
			return word;
		}
	}
	return NULL;
}

void fill_payload(struct buffer *payload, const struct format *format, uint8_t flags, int32_t tid,
		  struct words values)
{
	payload->size = 0;
	buffer_put_repeated(payload, 0, MAX(format->fixed_size, 2));
	store_unsigned(payload->data, 2, format->id, payload->swap);
	for (size_t i = 0; i < format->fields.count; i++) {
		const struct script_field *field = &format->fields.items[i];
		const struct word *word = take_value(values, field->name);
		uint8_t *at = payload->data + field->offset;

		if (field->shape != FIELD_NUMBER)
			fill_array(payload, field, word);
		else if (word)
			store_unsigned(at, field->size, to_number(word->value), payload->swap);
		else if (!strcmp(field->name, "common_pid"))
			store_unsigned(at, field->size, (uint32_t)tid, payload->swap);
		else if (!strcmp(field->name, "common_flags"))
			store_unsigned(at, field->size, flags, payload->swap);
	}
}
