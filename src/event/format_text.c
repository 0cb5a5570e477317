/*
 * libtraceevent trusts its input and crashes on damaged text. So it never sees a file's bytes: each
 * field line is checked and written out afresh, and the print format is withheld.
 */
#include "event/format_text.h"

#include <ctype.h>
#include <event-parse.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/containers/buffer.h"
#include "base/limits.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define LONGEST_LINE 512

/* A field's line reads `field:TYPE NAME[LENGTH]; offset:N; size:N; signed:N;`. */
struct field_line {
	char text[LONGEST_LINE];
	const char *type, *name;
	bool is_array;
	unsigned long length; /* 0 if symbolic or absent */
	unsigned long offset, size, is_signed;
};

static bool number_after(const char *text, const char *label, unsigned long *value)
{
	const char *at = strstr(text, label);

	if (!at || !isdigit((unsigned char)at[strlen(label)]))
		return false;
	*value = strtoul(at + strlen(label), NULL, 10);
	return *value <= LIMIT_PAGE_SIZE;
}

static bool split_declaration(char *declaration, struct field_line *line)
{
	char *end = declaration + strlen(declaration), *bracket;

	/* A length may hold spaces and brackets of its own, but `char[] name` is part of a type. */
	if (end > declaration && end[-1] == ']' && (bracket = strchr(declaration, '['))) {
		char *digits_end;

		line->is_array = true;
		line->length = strtoul(bracket + 1, &digits_end, 10);
		if (strcmp(digits_end, "]") != 0 || line->length > LIMIT_PAGE_SIZE)
			line->length = 0;
		end = bracket;
		*end = '\0';
	}

	char *name = end;

	while (name > declaration && strchr(WORD_CHARACTERS, name[-1]))
		name--;
	if (name == end || name == declaration || !strchr(" *", name[-1]))
		return false;
	/* The line's text starts with a label, so there is room to move the type out of the way. */
	memmove(declaration - 1, declaration, (size_t)(name - declaration));
	for (end = name - 1; end > declaration && end[-1] == ' ';)
		end--;
	*end = '\0';
	line->type = declaration - 1;
	line->name = name;
	return true;
}

static bool read_field_line(const char *text, size_t length, struct field_line *line)
{
	if (length >= LONGEST_LINE)
		return false;
	*line = (struct field_line){ 0 };
	memcpy(line->text, text, length);

	char *label = line->text + strspn(line->text, " \t");
	char *declaration = strchr(label, ':'), *numbers = strchr(label, ';');

	if (strncmp(label, "field", 5) != 0 || !declaration || !numbers || numbers < declaration)
		return false;
	*numbers++ = '\0';
	declaration += 1 + strspn(declaration + 1, " ");
	if (!number_after(numbers, "offset:", &line->offset) ||
	    !number_after(numbers, "size:", &line->size) || !split_declaration(declaration, line))
		return false;
	if (!number_after(numbers, "signed:", &line->is_signed))
		line->is_signed = !strcmp(line->type, "int") || !strcmp(line->type, "long") ||
				  !strcmp(line->type, "pid_t");
	return true;
}

/* Writes the line again from words alone, with the shape that libtraceevent classifies by. */
static void put_safe_line(struct buffer *out, const struct field_line *line)
{
	const char *at = line->type;
	bool dynamic = false;

	buffer_put_text(out, "\tfield:");
	if (!strncmp(at, "__data_loc ", 11) || !strncmp(at, "__rel_loc ", 10)) {
		dynamic = true;
		buffer_put(out, at, strcspn(at, " ") + 1);
		at += strcspn(at, " ");
	}

	size_t before_words = out->size;

	while (*at && *at != '[' && *at != '(') {
		size_t length = strspn(at, WORD_CHARACTERS);

		/* libtraceevent expands some names in capitals as macros. */
		if (length && (islower((unsigned char)*at) || !strncmp(at, "__u", 3) ||
			       !strncmp(at, "__s", 3)))
			buffer_printf(out, "%s%.*s", out->size > before_words ? " " : "",
				      (int)length, at);
		at += MAX(length, 1);
	}
	if (out->size == before_words)
		buffer_put_text(out, "opaque");
	buffer_put_text(out, dynamic ? "[] f" : strchr(line->type, '*') ? " * f" : " f");
	if (line->is_array && !dynamic)
		buffer_printf(out, "[%lu]", line->length);
	buffer_printf(out, ";\toffset:%lu;\tsize:%lu;\tsigned:%d;\n", line->offset, line->size,
		      !!line->is_signed);
}

static void classify(struct field *field, const struct tep_format_field *parsed)
{
	bool is_array =
		(parsed->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) || !field->size;
	bool is_word = field->size == 1 || field->size == 2 || field->size == 4 || field->size == 8;

	field->is_pointer = parsed->flags & TEP_FIELD_IS_POINTER;
	field->is_signed = (parsed->flags & TEP_FIELD_IS_SIGNED) && !field->is_pointer;
	field_note_layout(field);
	if ((parsed->flags & TEP_FIELD_IS_DYNAMIC) && field->size == 4)
		field->place = strncmp(field->c_type, "__rel", 5) ? FIELD_DATA_LOC : FIELD_REL_LOC;
	else if (!field->size)
		field->place = FIELD_TO_END;

	/* libtraceevent takes arrays of u8 for text as well. */
	if (is_array && !field->is_pointer && strstr(parsed->type, "char") &&
	    !strstr(parsed->type, "unsigned"))
		field->kind = FIELD_TEXT;
	else
		field->kind = !is_array && is_word ? FIELD_INTEGER : FIELD_BYTES;
	if (is_array)
		field->element_size = parsed->elementsize;
}

static int classify_all(const struct type_table *type_table, struct buffer *safe_text,
			struct field *fields, uint32_t count, struct error *err)
{
	/* The parser keeps its state in globals. */
	static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;
	struct tep_event *parsed = NULL;
	uint32_t done = 0;

	pthread_mutex_lock(&parser_lock);

	struct tep_handle *tep = allocated(tep_alloc());

	tep_set_long_size(tep, (int)type_table->long_size);
	tep_parse_format(tep, &parsed, (const char *)safe_text->data, safe_text->size, "kwork");
	for (const struct tep_format_field *field = parsed ? parsed->format.fields : NULL;
	     field && done < count; field = field->next)
		classify(&fields[done++], field);
	tep_free(tep);
	pthread_mutex_unlock(&parser_lock);
	return done == count ? 0 : error_set(err, "cannot parse field %s", fields[done].name);
}

/* Gives markers and both forms of trace_printk() a text field `buf`. @fields has one to spare. */
static void add_message_field(struct event_type *type, struct field *fields)
{
	if (!type->system || !type->field_count ||
	    !(event_type_is(type, "ftrace:print") || event_type_is(type, "ftrace:bprint") ||
	      event_type_is(type, "ftrace:bputs")))
		return;

	struct field *last = &fields[type->field_count - 1];
	uint32_t offset = last->offset;

	if (strcmp(last->name, "buf") != 0) {
		offset += last->size;
		last = &fields[type->field_count++];
	}
	*last = (struct field){ .name = "buf",
				.c_type = "char[]",
				.kind = FIELD_TEXT,
				.place = FIELD_MESSAGE,
				.offset = offset };
	type->has_message = true;
}

int format_text_parse(struct type_table *type_table, struct event_type *type, struct error *err)
{
	const char *print = strstr(type->format_text, "\nprint fmt: ");
	const char *end = print ? print : type->format_text + strlen(type->format_text);
	SCOPED(buffer_free) struct buffer safe_text = { 0 };
	struct field_line line;
	uint32_t count = 0;

	for (const char *at = type->format_text; at < end; at += strcspn(at, "\n") + 1)
		count += read_field_line(at, strcspn(at, "\n"), &line);
	if (count > LIMIT_FIELDS)
		return error_limit(err, "%u fields is past the limit of %d", count, LIMIT_FIELDS);

	struct field *fields = arena_alloc(&type_table->arena, (count + 1) * sizeof(*fields));
	struct field *field = fields;

	buffer_put_text(&safe_text, "name: e\nID: 1\nformat:\n"
				    "\tfield:int common;\toffset:0;\tsize:4;\tsigned:0;\n\n");
	for (const char *at = type->format_text; at < end; at += strcspn(at, "\n") + 1) {
		if (!read_field_line(at, strcspn(at, "\n"), &line))
			continue;
		*field++ = (struct field){
			.name = arena_strdup(&type_table->arena, line.name),
			.c_type = arena_strdup(&type_table->arena, line.type),
			.offset = (uint32_t)line.offset,
			.size = (uint32_t)line.size,
			.is_common = !strncmp(line.name, "common_", 7),
			.is_optional = type_table->is_from_text,
			.swap = type_table->swap,
		};
		put_safe_line(&safe_text, &line);
	}
	buffer_put_text(&safe_text, "\nprint fmt: \"\"\n");
	if (count && classify_all(type_table, &safe_text, fields, count, err) < 0)
		return -1;
	type->fields = fields;
	type->field_count = count;
	if (!type_table->is_from_text)
		add_message_field(type, fields);
	type->print_format = print ? print + strlen("\nprint fmt: ") : NULL;
	type->common_pid = event_type_field(type, "common_pid", FIELD_INTEGER);
	type->common_flags = event_type_field(type, "common_flags", FIELD_INTEGER);
	type->parsed = true;
	return 0;
}
