/* Block requests, from their submission to their completion. requests.c explains the model. */
#pragma once

#include "model/model.h"

/* What a CPU last completed. A wakeup that follows in the same context is its doing. */
struct block_completion {
	int64_t time;
	const struct task *task; /* the one that the completion ran in, or interrupted */
	enum level level;
	const char *device;	/* its recorded name, or else major,minor */
	struct task *submitter; /* NULL if unknown */
	int64_t submitted_at;	/* when it was queued, or else issued; NO_VALUE if unknown */
};

/* Gives NULL if @cpu has completed nothing yet. The result lasts until the next event. */
const struct block_completion *block_last_completion(const struct model *model,
						     const struct cpu_state *cpu);
