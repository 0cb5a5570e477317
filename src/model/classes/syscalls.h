/* What other trackers may ask about syscalls. */
#pragma once

#include "model/model.h"

/*
 * Gives the source of the syscall that @task is inside, or NULL if it is in none or events were
 * lost since the entry. Keep its id, since its name may not be settled until the trace ends.
 */
const struct source *syscalls_open(const struct model *model, const struct task *task);
