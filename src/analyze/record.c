/* `record` hands over to kwork-record, for those used to `perf kwork record`. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "analyze/commands.h"

#define RECORDER "kwork-record"

static int run_record(struct invocation *call, struct error *err)
{
	const char **words = arena_alloc(&call->arena, (call->operands.count + 2) * sizeof(*words));
	char beside[PATH_MAX + sizeof(RECORDER)] = "";

	if (!words)
		return error_no_memory(err);
	words[0] = RECORDER;
	for (size_t i = 0; i < call->operands.count; i++)
		words[i + 1] = call->operands.items[i];

	char *slash =
		readlink("/proc/self/exe", beside, PATH_MAX) > 0 ? strrchr(beside, '/') : NULL;

	if (slash) {
		memcpy(slash + 1, RECORDER, sizeof(RECORDER));
		execv(beside, (char **)words);
	}
	execvp(RECORDER, (char **)words);
	return error_errno(err, "cannot run " RECORDER ", which does the recording");
}

const struct command record_command = {
	"record",
	"[-- COMMAND]",
	SIZE_MAX,
	"Record a trace: runs kwork-record with these arguments",
	"record -k irq,softirq -- sleep 1",
	run_record,
	0,
	{ NULL },
};
