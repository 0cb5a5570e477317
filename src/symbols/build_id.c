#include "symbols/build_id.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "base/cursor.h"
#include "base/files/file.h"

#define LARGEST_NOTES (1U << 20)

struct build_id build_id_from_notes(const uint8_t *notes, size_t size)
{
	struct cursor cur = cursor_over(notes, size, 0, false);
	struct build_id id = { 0 };

	while (cursor_left(&cur)) {
		uint64_t name_size = cursor_u32(&cur), body_size = cursor_u32(&cur);
		uint32_t type = cursor_u32(&cur);
		const uint8_t *name = cursor_bytes(&cur, roundup(name_size, 4));
		const uint8_t *body = cursor_bytes(&cur, roundup(body_size, 4));

		if (name && body && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(name, "GNU", 4)) {
			id.size = (uint32_t)MIN(body_size, BUILD_ID_MAX);
			memcpy(id.bytes, body, id.size);
			break;
		}
	}
	return id;
}

struct build_id build_id_from_sysfs(const char *sysfs)
{
	SCOPED(buffer_free) struct buffer notes = { 0 };
	struct error ignored;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/kernel/notes", sysfs);
	if (read_path(path, LARGEST_NOTES, &notes, &ignored) < 0)
		return (struct build_id){ 0 };
	return build_id_from_notes(notes.data, notes.size);
}

bool build_id_matches(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && !memcmp(a->bytes, b->bytes, MIN(a->size, b->size));
}

const char *build_id_text(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	for (size_t i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return id->size ? text : NULL;
}
