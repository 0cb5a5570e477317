/* Writes into the journal what is recorded and on which machine, so that reports need not guess. */
#pragma once

#include "record/backend.h"

/* States the CPUs, tasks and events that are recorded. Call it once the back end is open. */
int describe_recording(const struct recording *recording, struct error *err);
/* States the cgroups and the names of devices and idle states. Later lines replace earlier ones. */
int describe_machine(const struct recording *recording, struct error *err);
/*
 * Call it once the events are on. @now is the time on the trace's clock, or NO_VALUE. It states the
 * time of day, and looks who wants the CPUs that may stay without any event.
 */
int describe_start(struct recording *recording, int64_t now, struct error *err);
/* States who held those CPUs, and that the events were on from @start to @end, if known. */
int describe_period(const struct recording *recording, int64_t start, int64_t end,
		    struct error *err);
