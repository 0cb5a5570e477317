#include "catalog/class_list.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"

#define SEPARATORS ", "
#define LONGEST_WORD 63

bool class_serves(const struct work_class *class, enum class_use use)
{
	switch (use) {
	case USE_TIMELINE:
		return class->kind == KIND_WORK;
	case USE_RUNS:
	case USE_DELAYS:
		return class->kind == KIND_WORK || class->kind == KIND_SPAN;
	case USE_WAITS:
		return class->kind != KIND_SPAN && class_has_delay(class);
	case USE_RECORDING:
		return class_event(class, 0);
	case USE_TRIGGER:
		return class->kind != KIND_SPAN;
	default:
		return true;
	}
}

static const char *word_for(const struct work_class *class, enum class_use use)
{
	return use == USE_RECORDING ? class_recorder_name(class) : class->name;
}

void class_put_choices(struct buffer *out, enum class_use use, const char *separator)
{
	size_t start = out->size;

	FOR_EACH_CLASS(class)
		if (class_serves(class, use))
			buffer_printf(out, "%s%s", out->size > start ? separator : "",
				      word_for(class, use));
}

/* @takes_all says whether `all` could have stood there too. */
static const struct work_class *find_word(const char *word, enum class_use use, bool takes_all,
					  struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	FOR_EACH_CLASS(class)
		if (class_serves(class, use) && (!strcasecmp(word, class->name) ||
						 !strcasecmp(word, class_recorder_name(class))))
			return class;
	if (class_find(word)) {
		SCOPED(buffer_free) struct buffer choices = { 0 };

		class_put_choices(&choices, use, ", ");
		error_format(err, "the class %s cannot be used here; choose from %s", word,
			     buffer_text(&choices));
		return NULL;
	}
	FOR_EACH_CLASS(class)
		if (class_serves(class, use))
			suggestion_offer(&suggestion, word_for(class, use));
	if (takes_all)
		suggestion_offer(&suggestion, "all");
	if (takes_all && use == USE_RECORDING)
		suggestion_offer(&suggestion, "none");
	suggestion_explain(&suggestion, "class", err);
	return NULL;
}

const struct work_class *class_parse(const char *word, enum class_use use, struct error *err)
{
	return find_word(word, use, false, err);
}

void class_list_add(struct class_list *list, const struct work_class *class, bool is_optional)
{
	size_t at = 0;

	while (at < list->count && list->items[at] != class)
		at++;
	list->count += at == list->count;
	list->items[at] = class;
	list->is_optional[at] |= is_optional;
}

bool class_is_in_all(const struct work_class *class, enum class_use use)
{
	return class_serves(class, use) &&
	       (class->kind != KIND_SPAN ||
		(use == USE_RECORDING && class->is_recorded_by_default));
}

static void add_all(struct class_list *list, enum class_use use)
{
	FOR_EACH_CLASS(class)
		if (class_is_in_all(class, use))
			class_list_add(list, class, true);
}

void class_list_add_defaults(struct class_list *list, enum class_use use)
{
	if (use == USE_RECORDING) {
		add_all(list, use);
		return;
	}
	FOR_EACH_CLASS(class)
		if (class->is_default && (use != USE_DELAYS || class_has_delay(class)))
			class_list_add(list, class, false);
}

static int add_word(struct class_list *list, const char *text, size_t size, enum class_use use,
		    struct error *err)
{
	bool is_optional = use == USE_RECORDING && text[size - 1] == '?';
	const struct work_class *class;
	char word[LONGEST_WORD + 1];

	snprintf(word, sizeof(word), "%.*s", (int)MIN(size - is_optional, sizeof(word)), text);
	if (!strcasecmp(word, "all")) {
		add_all(list, use);
		list->said_all = true;
		return 0;
	}
	if (use != USE_MEASURES && !strcasecmp(word, use == USE_RECORDING ? "none" : "sched"))
		return 0;
	if (!(class = find_word(word, use, true, err)))
		return -1;
	class_list_add(list, class, is_optional);
	for (size_t i = 0; i < list->count; i++)
		list->is_named[i] |= list->items[i] == class;
	if (class->kind == KIND_SPAN && !is_optional)
		list->named_span = class;
	return 0;
}

int class_list_parse(struct class_list *list, const char *text, enum class_use use,
		     struct error *err)
{
	if (!text[strspn(text, SEPARATORS)])
		return error_set(err, "-k names no class");
	while (*(text += strspn(text, SEPARATORS))) {
		size_t size = strcspn(text, SEPARATORS);

		if (add_word(list, text, size, use, err) < 0)
			return -1;
		text += size;
	}
	return 0;
}

bool class_list_has_kind(const struct class_list *list, enum class_kind kind)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i]->kind == kind)
			return true;
	return false;
}

void class_list_put_json(const struct class_list *list, struct buffer *out)
{
	buffer_put_text(out, "[");
	for (size_t i = 0; i < list->count; i++)
		buffer_printf(out, "%s\"%s\"", i ? "," : "", list->items[i]->name);
	buffer_put_text(out, "]");
}
