/*
 * usage: mangle FILE...
 * Reads each file cut at seeded lengths and with seeded bytes changed. A cut must be noticed and
 * must invent no event. Changed bytes must not crash; under a sanitizer that says much more.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/formats/drain.h"

#define TRIALS 200

static const struct trace_options lenient = { .stacks = true }, strict = { .strict = true };

static size_t random_below(uint64_t *state, size_t bound)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (size_t)(*state >> 24) % bound;
}

static bool is_noticed(const struct buffer *file, size_t size)
{
	struct drained cut = drain_bytes(file->data, size, &lenient);

	return cut.failed || cut.warnings;
}

/* Text and pipe mode state no size, so between two lines or records they just end. */
static bool is_clean_end(const struct buffer *file, size_t size)
{
	bool is_pipe = file->size > 16 && !memcmp(file->data, "PERFILE2\x10", 9);

	if (is_pipe)
		return is_noticed(file, size - 1) && is_noticed(file, size + 1);
	if (memchr(file->data, '\0', file->size))
		return false;
	/* What follows the trace in a web page does not matter. */
	return file->data[size - 1] == '\n' || memmem(file->data, size, "\n  </script>", 12);
}

static const char *try_cut(const struct buffer *file, size_t size, const struct drained *whole)
{
	struct drained cut = drain_bytes(file->data, size, &lenient);

	if (cut.failed)
		return cut.error.message[0] ? NULL : "fails with no message";
	if (cut.samples > whole->samples)
		return "has more events than the whole";
	if (cut.warnings <= whole->warnings && !is_clean_end(file, size))
		return "gives no warning";
	if (cut.gaps > whole->gaps && !drain_bytes(file->data, size, &strict).failed)
		return "has a gap, but passes a strict reading";
	return NULL;
}

static void try_changes(struct buffer *file, uint64_t *state)
{
	size_t places[3];
	uint8_t saved[ARRAY_SIZE(places)];

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		places[i] = random_below(state, file->size);
		saved[i] = file->data[places[i]];
		file->data[places[i]] ^= i ? 1U << random_below(state, 8) : 0xff;
	}
	drain_bytes(file->data, file->size, &lenient);
	for (size_t i = ARRAY_SIZE(places); i--;)
		file->data[places[i]] = saved[i];
}

static bool try_file(const char *path, struct buffer *file)
{
	struct drained whole = drain_path(path, &lenient);
	uint64_t state = 1;

	if (whole.failed || !whole.samples || read_path(path, 1U << 30, file, &whole.error) < 0) {
		fprintf(stderr, "%s: no events: %s\n", path, whole.error.message);
		return false;
	}
	for (int trial = 0; trial < TRIALS; trial++) {
		size_t size = random_below(&state, file->size);
		const char *fault = try_cut(file, size, &whole);

		if (fault) {
			fprintf(stderr, "%s cut to %zu bytes %s\n", path, size, fault);
			return false;
		}
		try_changes(file, &state);
	}
	return true;
}

int main(int argc, char **argv)
{
	bool passed = argc > 1;

	for (int i = 1; i < argc; i++) {
		struct buffer file = { 0 };

		passed &= try_file(argv[i], &file);
		buffer_free(&file);
	}
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
