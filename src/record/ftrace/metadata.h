/* Journals what a trace.dat needs besides its pages and task names. */
#pragma once

#include "record/backend.h"
#include "record/ftrace/instance.h"
#include "record/ftrace/padding.h"

/* Begins the journal, and fills @abi and @padding. @cpus is one above the highest CPU. */
int ftrace_journal_begin(struct recording *recording, const struct instance *instance,
			 uint32_t cpus, struct codec *codec, struct trace_abi *abi,
			 struct padding *padding, struct error *err);
int ftrace_journal_symbols(struct recording *recording, const struct trace_abi *abi,
			   struct codec *codec, struct error *err);
/* Also adds the CPU's counts to the recording's totals. */
int ftrace_journal_statistics(struct recording *recording, const struct instance *instance, int cpu,
			      struct error *err);
