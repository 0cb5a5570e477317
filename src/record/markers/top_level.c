#include "record/markers/top_level.h"

#include <string.h>

#include "record/host/system.h"

int64_t top_level_count(const char *tracefs)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) name_list cpus = { 0 };
	const char *events = read_text(&arena, "%s/events/enable", tracefs);
	const char *tracer = read_text(&arena, "%s/current_tracer", tracefs);
	struct error unreadable;
	uint64_t count = 0;

	if ((events && *events != '0') || (tracer && strcmp(tracer, "nop") != 0))
		return NO_VALUE;
	list_folder(&arena, arena_printf(&arena, "%s/per_cpu", tracefs), &cpus, &unreadable);
	for (size_t i = 0; i < cpus.count; i++) {
		const char *text = read_text(&arena, "%s/per_cpu/%s/stats", tracefs, cpus.items[i]);

		count += number_after(text, "entries:") + number_after(text, "\noverrun:") +
			 number_after(text, "\nread events:");
	}
	return (int64_t)count;
}
