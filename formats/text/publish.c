/* Gives each type a format as tracefs would have it, and builds payloads to match. */
#include <inttypes.h>

#include "formats/text/numbers.h"
#include "formats/text/types.h"

#define COMMON_SIZE 8
#define FLAGS_OFFSET 2
#define TID_OFFSET 4
/* A missing text gets this location, which lies outside any payload. */
#define NO_TEXT UINT32_MAX

static bool holds_text(const struct text_field *field)
{
	if (field->kind == VALUE_ANY || field->kind == VALUE_SYMBOL)
		return field->not_number && field->not_pointer;
	return field->kind == VALUE_TEXT || field->kind == VALUE_WORD || field->kind == VALUE_COMM;
}

static bool holds_pointer(const struct text_field *field)
{
	return field->kind == VALUE_POINTER || field->not_number ||
	       (field->kind == VALUE_SYMBOL && field->has_hex);
}

static void put_state(const struct text_type *type, const char *name, struct buffer *arguments)
{
	uint64_t preempted = UINT64_C(1) << strlen(type->state_letters);

	buffer_printf(arguments,
		      ", REC->%s & %" PRIu64 " ? __print_flags(REC->%s & %" PRIu64 ", \"|\"", name,
		      preempted - 1, name, preempted - 1);
	for (int bit = 0; type->state_letters[bit]; bit++)
		buffer_printf(arguments, ", { %u, \"%c\" }", 1U << bit, type->state_letters[bit]);
	buffer_printf(arguments, ") : \"R\", REC->%s & %" PRIu64 " ? \"+\" : \"\"", name,
		      preempted);
}

static void put_action(const struct text_type *type, struct buffer *print, struct buffer *arguments)
{
	bool any = false;

	for (int number = 0; number < MOST_NAMED_NUMBERS; number++) {
		if (!type->number_names[number])
			continue;
		if (!any)
			buffer_printf(arguments, ", __print_symbolic(REC->%s",
				      type->fields.items[0].name);
		buffer_printf(arguments, ", { %d, \"%s\" }", number, type->number_names[number]);
		any = true;
	}
	if (any) {
		buffer_put_text(print, " [action=%s]");
		buffer_put_text(arguments, ")");
	}
}

/* Each field adds to all three of these parts of a format. */
struct format_parts {
	struct buffer lines, print, arguments;
};

static void format_parts_free(struct format_parts *parts)
{
	buffer_free(&parts->lines);
	buffer_free(&parts->print);
	buffer_free(&parts->arguments);
}

static void put_field(struct text_type *type, struct text_field *field, struct format_parts *out)
{
	const char *c_type = "s64", *conversion = "%lld";

	field->is_text = holds_text(field);
	field->offset = type->fixed_size;
	type->fixed_size += 8;
	if (field->is_text) {
		c_type = "__data_loc char[]";
		conversion = "%s";
	} else if (holds_pointer(field)) {
		c_type = "void *";
		conversion = field->kind == VALUE_SYMBOL ? "%ps" : "%p";
	} else if (field->kind == VALUE_HEX || field->has_hex) {
		c_type = "u64";
		conversion = "0x%llx";
	}
	buffer_printf(&out->lines, "\tfield:%s %s;\toffset:%u;\tsize:%d;\tsigned:%d;\n", c_type,
		      field->name, field->offset, field->is_text ? 4 : 8, *c_type == 's');
	buffer_printf(&out->print, "%s%s=%s", out->print.size ? " " : "", field->name,
		      field->kind == VALUE_STATE ? "%s%s" : conversion);
	if (field->kind == VALUE_STATE)
		put_state(type, field->name, &out->arguments);
	else
		buffer_printf(&out->arguments, field->is_text ? ", __get_str(%s)" : ", REC->%s",
			      field->name);
}

static void put_format(struct text_type *type, struct format_parts *out)
{
	buffer_printf(
		&out->lines,
		"name: %s\nID: %u\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n%s"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
		type->name, type->index,
		type->has_flags
			? "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
			: "");
	type->fixed_size = COMMON_SIZE;
	text_type_settle_states(type);
	for (size_t i = 0; i < type->fields.count; i++)
		if (type->fields.items[i].is_seen)
			put_field(type, &type->fields.items[i], out);
	put_action(type, &out->print, &out->arguments);
	buffer_printf(&out->lines, "\nprint fmt: \"%s\"%s\n", buffer_text(&out->print),
		      buffer_text(&out->arguments));
}

static struct event_type *publish_tracepoint(struct text_type *type, struct type_table *type_table,
					     struct error *err)
{
	SCOPED(format_parts_free) struct format_parts parts = { 0 };

	put_format(type, &parts);
	if (type_table_add_format(type_table, type->system, buffer_text(&parts.lines),
				  parts.lines.size, err) < 0)
		return NULL;
	return type_table_tracepoint(type_table, (uint16_t)type->index, err);
}

int text_types_publish(struct text_types *types, struct type_table *type_table, struct error *err)
{
	type_table->long_size = 8;
	type_table->swap = false;
	type_table->is_from_text = true;
	for (size_t i = 0; i < types->list.count; i++) {
		struct text_type *type = types->list.items[i];
		struct event_type *published =
			type->is_tracepoint ? publish_tracepoint(type, type_table, err)
					    : type_table_add(type_table, NULL, type->name, err);

		if (!published)
			return -1;
		published->recorded = true;
		type->published = published;
	}
	return 0;
}

void text_payload_start(const struct text_type *type, int32_t tid, uint8_t flags,
			struct buffer *payload)
{
	const int64_t no_value = NO_VALUE;
	const uint32_t no_text[2] = { NO_TEXT, 0 };
	uint8_t *bytes = buffer_reset_to(payload, type->fixed_size);

	store_unsigned(bytes, 2, type->index, false);
	bytes[FLAGS_OFFSET] = flags;
	bytes[FLAGS_OFFSET + 1] = 0;
	memcpy(bytes + TID_OFFSET, &tid, sizeof(tid));
	for (size_t i = 0; i < type->fields.count; i++) {
		const struct text_field *field = &type->fields.items[i];

		if (field->offset)
			memcpy(bytes + field->offset,
			       field->is_text ? (const void *)no_text : &no_value, 8);
	}
}

/* trace-cmd report -R prints a name with junk after its NUL as ARRAY[73, 68, 00, 9f]. */
static struct substring decode_name(struct substring text, char *bytes, size_t room)
{
	size_t count = 0;
	int64_t byte;

	if (substring_size(text) < 9 || !after_prefix(text.start, "ARRAY[") || text.end[-1] != ']')
		return text;
	for (const char *at = text.start + 6; text.end - at > 2 && count < room; at += 4) {
		if (!substring_hex((struct substring){ at, at + 2 }, &byte))
			return text;
		bytes[count++] = (char)byte;
		if (text.end - at < 4)
			break;
	}
	return (struct substring){ bytes, bytes + count };
}

void text_payload_set(const struct text_type *type, const struct text_value *value,
		      struct buffer *payload)
{
	const struct text_field *field = &type->fields.items[value->field];
	char name[16];
	struct substring text = field->kind == VALUE_COMM
					? decode_name(value->text, name, sizeof(name))
					: value->text;
	size_t size = substring_size(text);

	if (!field->offset)
		return;
	if (!field->is_text) {
		int64_t number = text_value_integer(type, field, text);

		memcpy(payload->data + field->offset, &number, sizeof(number));
	} else if (payload->size + size < UINT16_MAX) {
		uint32_t location = (uint32_t)((size + 1) << 16 | payload->size);

		memcpy(payload->data + field->offset, &location, sizeof(location));
		buffer_put(payload, text.start, size);
		buffer_put(payload, "", 1);
	}
}
