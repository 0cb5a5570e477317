/* GNU build IDs, which tie a recording to the very binaries that ran. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUILD_ID_MAX 20
#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX + 1)

struct build_id {
	uint8_t bytes[BUILD_ID_MAX];
	uint32_t size; /* 0 if unknown */
};

/* Finds the ID among ELF notes that are in this machine's byte order. */
struct build_id build_id_from_notes(const uint8_t *notes, size_t size);
/* Gives the ID of the running kernel, from the sysfs that is mounted at @sysfs. */
struct build_id build_id_from_sysfs(const char *sysfs);
/* Tells whether both are known and the same. Old versions of perf pad a short one with zeros. */
bool build_id_matches(const struct build_id *a, const struct build_id *b);
/* Writes hexadecimal digits to @text and gives it, or gives NULL if the ID is unknown. */
const char *build_id_text(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
