/* Works out what the text of a value means. */
#include <stdio.h>

#include "catalog/hcall_names.h"
#include "formats/statement.h"
#include "formats/text/numbers.h"
#include "formats/text/types.h"

/* The first eight have the bits that Linux has reported since 4.14. */
static const char all_letters[] = "SDTtXZPIxKWNn";
static const char letters_before_4_14[] = "SDTtZXxKWPNn";
/*
 * trace-cmd's plugin spells those eight in this way. No kernel reports a W alone, so a text that
 * has one is the plugin's.
 */
static const char plugin_letters[] = "SDTtZXxW";
#define USUAL_LETTERS 8

static bool read_pointer(struct substring text, int64_t *value)
{
	/* The kernel hides pointers until it can hash them. */
	*value = substring_has(text, "ptrval") ? NO_VALUE : 0;
	return *value || substring_is(text, "(null)") || substring_is(text, "(nil)") ||
	       substring_hex(text, value);
}

static bool read_device(struct substring text, int64_t *value)
{
	const char *comma = memchr(text.start, ',', substring_size(text));
	int32_t major, minor;

	if (!comma)
		return substring_integer(text, value);
	if (!substring_id((struct substring){ text.start, comma }, &major) ||
	    !substring_id((struct substring){ comma + 1, text.end }, &minor))
		return false;
	*value = (int64_t)major << DEVICE_MINOR_BITS | minor;
	return true;
}

/* Reads a number, or one of @names, each of which stands for its place in the list. */
static bool read_named(struct substring text, const char *const *names, int64_t *value)
{
	for (*value = 0; names[*value]; ++*value)
		if (substring_is(text, names[*value]))
			return true;
	return substring_integer(text, value);
}

/* A name that only a newer kernel knows is a result too, though its number is unknown. */
static bool read_hcall_result(struct substring text, int64_t *value)
{
	/* The kernel prints these three results by the names of the ranges that they bound. */
	static const struct named_number bounds[] = {
		{ 9900, "H_LONG_BUSY_START_RANGE" },
		{ -256, "H_UNSUPPORTED_FLAG_START" },
		{ -511, "H_UNSUPPORTED_FLAG_END" },
		{ 0, NULL },
	};
	char name[64];

	if (!after_prefix(text.start, "H_"))
		return substring_integer(text, value);
	snprintf(name, sizeof(name), "%.*s", (int)substring_size(text), text.start);
	if (!number_of_name(papr_results, name, value) && !number_of_name(bounds, name, value))
		*value = NO_VALUE;
	return true;
}

/* Reads flags such as SPIN|WRITE. A semaphore has none. */
static bool read_lock_flags(struct substring text, int64_t *value)
{
	static const char *const bits[] = { "SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX" };

	if (substring_integer(text, value))
		return true;
	*value = 0;
	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		*value |= (int64_t)substring_has(text, bits[i]) << i;
	return *value || !substring_size(text);
}

/* Reads a state such as D|K, in which each letter stands for the bit of its place in @letters. */
static bool read_state(struct substring text, const char *letters, int64_t *value)
{
	*value = 0;
	for (const char *at = text.start; at < text.end; at++) {
		const char *letter = strchr(letters, *at);

		if (letter || *at == '+')
			*value |= INT64_C(1)
				  << (letter ? (size_t)(letter - letters) : strlen(letters));
		else if (*at != 'R' && *at != '|')
			return false;
	}
	return substring_size(text);
}

static bool read_value(enum value_kind kind, struct substring text, const char *letters,
		       int64_t *value)
{
	static const char *const handled[] = { "unhandled", "handled", NULL };
	static const char *const contexts[] = { "irq", "thread", "user-ret", NULL };
	static const char *const begin[] = { "end", "begin", NULL };
	static const char *const resume[] = { "RESUME_GUEST", "RESUME_GUEST_NV", "RESUME_HOST",
					      "RESUME_HOST_NV", NULL };

	switch (kind) {
	case VALUE_DECIMAL:
		return substring_integer(text, value);
	case VALUE_HEX:
		return substring_hex(text, value);
	case VALUE_POINTER:
		return substring_hex(text, value) || read_pointer(text, value);
	case VALUE_DEVICE:
		return read_device(text, value);
	case VALUE_HANDLED:
		return read_named(text, handled, value);
	case VALUE_RESUME:
		return read_named(text, resume, value);
	case VALUE_BEGIN:
		return read_named(text, begin, value);
	case VALUE_LOCK_FLAGS:
		return read_lock_flags(text, value);
	case VALUE_HCALL_RESULT:
		return read_hcall_result(text, value);
	case VALUE_STATE:
		return substring_integer(text, value) || read_state(text, letters, value);
	case VALUE_CONTEXT:
		return read_named(text, contexts, value);
	case VALUE_SECONDS:
		return substring_integer(text, value) ||
		       substring_scaled(text, NS_PER_SECOND, value);
	case VALUE_MICROSECONDS:
		return substring_scaled(text, 1000, value);
	default:
		*value = NO_VALUE;
		return kind != VALUE_SYMBOL || substring_size(text);
	}
}

bool text_value_is_valid(enum value_kind kind, struct substring text)
{
	int64_t unused;

	return read_value(kind, text, all_letters, &unused);
}

int64_t text_value_integer(const struct text_type *type, const struct text_field *field,
			   struct substring text)
{
	enum value_kind kind = field->kind;
	int64_t value;

	if (kind == VALUE_ANY || kind == VALUE_SYMBOL)
		kind = field->not_number ? VALUE_POINTER : VALUE_DECIMAL;

	const char *letters = type->states.has_lone_w ? plugin_letters : type->state_letters;

	return read_value(kind, text, letters, &value) ? value : NO_VALUE;
}

static void note_shape(struct text_field *field, struct substring text)
{
	int64_t unused;

	if (!field->not_number) {
		field->not_number = !substring_integer(text, &unused);
		field->has_hex |= substring_size(text) > 2 && text.start[1] == 'x';
	}
	/* %p prints all of a word's digits, and no 0x. */
	if (!field->not_pointer)
		field->not_pointer = !read_pointer(text, &unused) ||
				     (substring_size(text) != 8 && substring_size(text) != 16 &&
				      *text.start != '(');
}

static void note_state(struct state_survey *survey, struct substring text)
{
	int64_t value;

	if (substring_integer(text, &value)) {
		uint64_t bits = (uint64_t)value;

		survey->bits |= bits;
		if (!(bits & (bits - 1)))
			survey->lone_bit = MAX(survey->lone_bit, bits);
	} else if (read_state(text, all_letters, &value)) {
		survey->letters |= (uint32_t)value;
		survey->has_lone_w |= substring_is(text, "W");
	}
}

static void note_action(struct text_type *type, struct substring number_text, struct substring name)
{
	int32_t number;

	/* The name goes into a print format, so it must be a plain word. */
	if (substring_id(number_text, &number) && number < MOST_NAMED_NUMBERS &&
	    !type->number_names[number] && skip_word(name.start) == name.end)
		type->number_names[number] = substring_copy(&type->owner->arena, name);
}

void text_values_note(const struct text_values *values)
{
	struct text_type *type = values->type;

	for (uint32_t i = 0; i < values->count; i++) {
		struct text_field *field = &type->fields.items[values->items[i].field];
		struct substring text = values->items[i].text;

		field->is_seen = field->kind != VALUE_ACTION;
		if (field->kind == VALUE_ANY || field->kind == VALUE_SYMBOL)
			note_shape(field, text);
		else if (field->kind == VALUE_STATE)
			note_state(&type->states, text);
		else if (field->kind == VALUE_ACTION && i)
			note_action(type, values->items[i - 1].text, text);
	}
}

void text_type_settle_states(struct text_type *type)
{
	const struct state_survey *survey = &type->states;
	const uint64_t usual_preempted = 1U << USUAL_LETTERS;
	size_t count = 0;

	/*
	 * Only kernels before 4.14 report numbers this high. Their bit for preemption varies, and
	 * is the highest one that ever stands alone.
	 */
	if (survey->bits >= 2 * usual_preempted) {
		count = strlen(letters_before_4_14);
		if (survey->lone_bit > usual_preempted)
			count = MIN(count, (size_t)__builtin_ctzll(survey->lone_bit));
		memcpy(type->state_letters, letters_before_4_14, count);
		return;
	}
	for (size_t i = 0; all_letters[i]; i++)
		if (i < USUAL_LETTERS || ((survey->letters >> i & 1) && !survey->has_lone_w))
			type->state_letters[count++] = all_letters[i];
}
