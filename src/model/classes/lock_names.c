#include "model/classes/lock_names.h"

#include <fnmatch.h>

enum lock_flag {
	SPIN = 1,
	READ = 2,
	WRITE = 4,
	RT = 8,
	PERCPU = 16,
	MUTEX = 32,
};

/* These are the names that perf lock has for the types. */
static const struct named_number types[] = {
	{ 0, "semaphore" },
	{ SPIN, "spinlock" },
	{ SPIN | READ, "rwlock:R" },
	{ SPIN | WRITE, "rwlock:W" },
	{ READ, "rwsem:R" },
	{ WRITE, "rwsem:W" },
	{ RT, "rt-mutex" },
	{ RT | READ, "rwlock-rt:R" },
	{ RT | WRITE, "rwlock-rt:W" },
	{ PERCPU | READ, "pcpu-sem:R" },
	{ PERCPU | WRITE, "pcpu-sem:W" },
	{ MUTEX, "mutex" },
	{ MUTEX | SPIN, "mutex" },
	{ 0, NULL },
};

/* These match the tracer and the locking code itself, once any leading underscores are gone. */
static const char *const inner_functions[] = {
	"trace_*",
	"perf_trace_*",
	"traceiter_*",
	"ftrace_trace_stack*",
	"*queued_*_lock*",
	"*raw_spin_*lock*",
	"*raw_read_lock*",
	"*raw_write_lock*",
	"mutex_lock*",
	"ww_mutex_lock*",
	"down",
	"down_*",
	"down.*",
	"rwsem_*",
	"rwbase_*",
	"percpu_down_*",
	"percpu_rwsem_*",
	"rt_mutex_*",
	"rtlock_*",
	"rt_spin_lock*",
	"rt_read_lock*",
	"rt_write_lock*",
	NULL,
};

/* In a list of functions alone, the mark of a section's edge seems to hold the data after it. */
static const char *const section_marks[] = {
	"start_*",	"stop_*", "end",	"end_*",    "[se]data", "etext",
	"[se]inittext", "bss_*",  "init_begin", "init_end", NULL,
};

bool lock_is_spinlock(int64_t flags)
{
	return flags == SPIN;
}

static bool matches_any(const char *const *globs, const char *name)
{
	for (name += strspn(name, "_"); *globs; globs++)
		if ((**globs == '*' || **globs == '[' || **globs == *name) &&
		    !fnmatch(*globs, name, 0))
			return true;
	return false;
}

static const char *find_symbol(const struct model *model, uint64_t address, bool is_data)
{
	const struct symbol_finder *finder = &model->symbols;

	return finder->find && address ? finder->find(finder->context, address, is_data) : NULL;
}

const char *kernel_symbol_at(const struct model *model, uint64_t address, bool is_data)
{
	const char *name = find_symbol(model, address, is_data);

	return name && !(*name == '_' && matches_any(section_marks, name)) ? name : NULL;
}

static const char *caller_of(const struct model *model, const struct event_stack *chain)
{
	for (uint32_t i = 0; i < chain->kernel_depth; i++) {
		const char *name = chain->names ? chain->names[i]
						: find_symbol(model, chain->addresses[i], false);

		if (name && !matches_any(inner_functions, name))
			return name;
	}
	return NULL;
}

void lock_name(const struct model *model, int64_t flags, int64_t address, const struct event *event,
	       struct buffer *name)
{
	const char *symbol =
		address == NO_VALUE ? NULL : kernel_symbol_at(model, (uint64_t)address, true);
	const char *caller;

	name->size = 0;
	buffer_put_text(name, name_of_number(types, flags) ?: "unknown");
	if (symbol)
		buffer_printf(name, " %s", symbol);
	else if (event->stack.depth && (caller = caller_of(model, &event->stack)))
		buffer_printf(name, " in %s", caller);
}
