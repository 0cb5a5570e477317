#include "model/trackers/prev_state.h"

#include <stdio.h>
#include <stdlib.h>

static enum state_encoding encoding_of(const char *release)
{
	if (!release || strncmp(release, "4.", 2) != 0)
		return STATES_AS_FORMAT;

	char *end;
	long minor = strtol(release + 2, &end, 10);
	long patch = *end == '.' ? strtol(end + 1, &end, 10) : 0;

	/* A release such as 4.18.0-553 hides its patch level, so it is taken to have the fix. */
	if (!patch && *end == '-' && end[1] >= '0' && end[1] <= '9')
		return STATES_AS_FORMAT;
	if (minor == 14)
		return patch < 64 ? STATES_AS_INDEX : patch < 102 ? STATES_ONE_BIT_HIGH : 0;
	return minor > 14 && (minor < 19 || (minor == 19 && patch < 9)) ? STATES_ONE_BIT_HIGH : 0;
}

struct state_decoder *state_decoder_create(struct model *model,
					   const struct event_type *sched_switch)
{
	struct state_decoder *decoder = model_alloc(model, sizeof(*decoder));
	const char *release = model->trace->info.kernel;

	decoder->bit_count =
		print_format_value_names(sched_switch, decoder->bits, ARRAY_SIZE(decoder->bits));
	decoder->encoding = encoding_of(release);
	decoder->may_be_faulty = !release || !strncmp(release, "4.1", 3);
	for (size_t i = 0; i < decoder->bit_count; i++)
		while (decoder->letter_mask < decoder->bits[i].value)
			decoder->letter_mask = decoder->letter_mask << 1 | 1;
	return decoder;
}

static uint64_t usual_value(const struct state_decoder *decoder, uint64_t value)
{
	if (decoder->encoding == STATES_AS_INDEX && value >= 1 && value <= 8)
		return UINT64_C(1) << (value - 1);
	/* In those kernels 256 can mean either I or R+. It is read as R+, as their format says. */
	if (decoder->encoding == STATES_ONE_BIT_HIGH && value < 256)
		return value >> 1;
	return value;
}

/* Kernels before 4.14 print I as D|N, and a stopped task as T|K. */
static void name_sleep(struct task_state *state)
{
	const char *letters = state->letters;

	state->stopped = strpbrk(letters, "Tt");
	state->blocked = !state->stopped && strchr(letters, 'D') && !strchr(letters, 'N');
	state->sleeping = !state->stopped && !state->blocked && strpbrk(letters, "SDIP");
}

static struct task_state decode(struct model *model, const struct state_decoder *decoder,
				uint64_t value)
{
	struct task_state state = { .runnable = !value };
	char text[256];
	size_t size = 0;

	if (!decoder->bit_count && value) {
		snprintf(text, sizeof(text), "0x%llx", (unsigned long long)value);
		state.letters = model_string(model, text, strlen(text));
		return state;
	}
	for (size_t i = 0; i < decoder->bit_count && size < sizeof(text) - 40; i++) {
		const struct value_name *bit = &decoder->bits[i];

		if (!bit->value || (value & bit->value) != bit->value)
			continue;
		size += (size_t)sprintf(text + size, "%s%s", size ? "|" : "", bit->name);
		state.dead |= strpbrk(bit->name, "XZx") != NULL;
		state.parked |= !strcmp(bit->name, "P");
	}
	state.runnable = !size || value > decoder->letter_mask;
	state.dead &= !state.runnable;
	if (!size)
		text[size++] = 'R';
	if (value > decoder->letter_mask)
		text[size++] = '+';
	state.letters = model_string(model, text, size);
	name_sleep(&state);
	return state;
}

/*
 * Text has no release, and a distribution's may hide its patch level. A state that cannot be true
 * then gives the encoding away: the idle task never sleeps, and no debugger stops a kworker.
 */
static void infer_encoding(struct state_decoder *decoder, const struct task *prev, int64_t value)
{
	if (value == 1 && !prev->tid)
		decoder->encoding = STATES_ONE_BIT_HIGH;
	else if (value == 8 && task_is_called(prev, "kworker/"))
		decoder->encoding = STATES_AS_INDEX;
	else
		return;
	memset(decoder->recent, 0, sizeof(decoder->recent));
}

struct task_state state_decode_anew(struct model *model, struct state_decoder *decoder,
				    const struct task *prev, int64_t value)
{
	if (unlikely(value == NO_VALUE))
		return (struct task_state){ 0 };
	if (unlikely(decoder->may_be_faulty) && decoder->encoding == STATES_AS_FORMAT)
		infer_encoding(decoder, prev, value);

	__typeof__(decoder->recent[0]) *recent =
		&decoder->recent[(uint32_t)value % STATE_CACHE_SIZE];

	if (unlikely(!recent->state.letters || recent->value != value)) {
		recent->value = value;
		recent->state = decode(model, decoder, usual_value(decoder, (uint64_t)value));
	}
	return recent->state;
}
