/* `record` hands over to kwork-record, for those used to `perf kwork record`. */
#include "analyze/commands/commands.h"
#include "analyze/live/recorder.h"

static int run_record(struct invocation *call, struct error *err)
{
	const char **words = arena_alloc(&call->arena, (call->operands.count + 2) * sizeof(*words));

	words[0] = RECORDER;
	for (size_t i = 0; i < call->operands.count; i++)
		words[i + 1] = call->operands.items[i];
	return recorder_exec(words, err);
}

const struct command record_command = {
	.name = "record",
	.operands = "[-- COMMAND]",
	.most_operands = SIZE_MAX,
	.summary = "Record a trace: runs kwork-record with these arguments",
	.example = "record -k irq,softirq -- sleep 1",
	.run = run_record,
};
