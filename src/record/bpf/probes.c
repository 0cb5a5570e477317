#include "record/bpf/probes.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/bpf/object.h"
#include "record/bpf/preemption.h"
#include "record/host/privilege.h"

/* What a row takes in the kernel, with its key and the hash table's own. */
#define ROW_COST 320
#define DEFAULT_ROWS_PER_CPU 4096
#define FEWEST_DEFAULT_ROWS 32768
#define MOST_ROWS (1U << 23)
#define PENDING_PER_CPU 1024
#define FEWEST_PENDING 16384
#define MOST_TIDS_64 (4U << 20)
#define MOST_TIDS_32 32768U

/* Set, it lets libbpf and the verifier say why a program was refused. */
#define DEBUG_VARIABLE "KWORK_BPF_DEBUG"

static const char *const map_names[PROBE_MAPS] = {
	[MAP_CONTROL] = "kwork_control",   [MAP_CPUS] = "kwork_cpus",
	[MAP_MARKS] = "kwork_marks",	   [MAP_ROWS] = "kwork_rows",
	[MAP_NAMES] = "kwork_names",	   [MAP_PARKED] = "kwork_parked",
	[MAP_QUEUED] = "kwork_queued",	   [MAP_WAITS] = "kwork_waits",
	[MAP_SPILLED] = "kwork_spilled",   [MAP_BELL] = "kwork_bell",
	[MAP_EXPIRIES] = "kwork_expiries",
};

static int print_debug(enum libbpf_print_level level, const char *format, va_list args)
{
	return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, args);
}

/* Maps are filled in with interrupts off, so all their memory is set aside now. */
static void choose_sizes(const struct probes *probes, uint32_t sizes[PROBE_MAPS])
{
	uint32_t pending = MAX(probes->online_count * PENDING_PER_CPU, FEWEST_PENDING);

	for (size_t i = 0; i < PROBE_MAPS; i++)
		sizes[i] = 1;
	sizes[MAP_WAITS] = WAIT_SLOTS;
	sizes[MAP_CPUS] = probes->cpu_count;
	sizes[MAP_MARKS] = probes->mark_count / sizeof(struct task_marks);
	for (size_t i = 0; i < probes->set.hooks.count; i++) {
		const struct hook *hook = &probes->set.hooks.items[i].hook;

		if (hook->sums)
			sizes[MAP_ROWS] = probes->row_room;
		if (hook->name.kind)
			sizes[MAP_NAMES] = pending / 4;
		if (hook->parks_runs)
			sizes[MAP_PARKED] = pending / 4;
		if (hook->raise == RAISED_ANYWHERE)
			sizes[MAP_QUEUED] = pending * 2;
		if (hook->raise == RAISED_BY_EXPIRY)
			sizes[MAP_EXPIRIES] = pending * 2;
		if (hook->times_wakeups)
			sizes[MAP_SPILLED] = pending;
		if (hook->limit_count)
			sizes[MAP_BELL] = probes->cpu_count;
	}
}

/* The first object makes the maps, and the others share them. Sets errno. */
static int prepare_maps(struct probes *probes, struct bpf_object *object, const struct hook *hook)
{
	struct bpf_map *constants = bpf_object__find_map_by_name(object, ".rodata");
	uint32_t sizes[PROBE_MAPS];

	choose_sizes(probes, sizes);
	for (size_t i = 0; i < PROBE_MAPS; i++) {
		struct bpf_map *map = bpf_object__find_map_by_name(object, map_names[i]);

		if (!map || (probes->maps[i] ? bpf_map__reuse_fd(map, probes->maps[i])
					     : bpf_map__set_max_entries(map, sizes[i])) < 0)
			return -1;
	}
	return constants ? bpf_map__set_initial_value(constants, hook, sizeof(*hook)) : -1;
}

static int keep_descriptor(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static int keep_maps(struct probes *probes, const struct bpf_object *object)
{
	for (size_t i = 0; i < PROBE_MAPS; i++) {
		const struct bpf_map *map = bpf_object__find_map_by_name(object, map_names[i]);
		int fd = probes->maps[i] ? probes->maps[i] : keep_descriptor(bpf_map__fd(map));

		if (fd < 0)
			return -1;
		probes->maps[i] = fd;
	}
	return 0;
}

/* Gives the program's descriptor, or -1 with errno set. */
static int try_loading(struct probes *probes, const struct planned_hook *planned,
		       struct preemption_calls calls)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "kwork");
	struct bpf_object *object = bpf_object__open_mem(probe_object, probe_object_size, &options);
	struct bpf_program *program = object ? bpf_object__next_program(object, NULL) : NULL;
	int fd = -1;

	if (program && prepare_maps(probes, object, &planned->hook) == 0 &&
	    preemption_patch(program, calls) == 0 &&
	    bpf_program__set_type(program, planned->is_raw ? BPF_PROG_TYPE_RAW_TRACEPOINT
							   : BPF_PROG_TYPE_TRACEPOINT) == 0 &&
	    bpf_object__load(object) == 0 && keep_maps(probes, object) == 0)
		fd = keep_descriptor(bpf_program__fd(program));

	int cause = errno;

	bpf_object__close(object);
	errno = cause;
	return fd;
}

/* Adds the cure to @err if errno tells of a want of capabilities. Gives -1. */
static int add_cure(struct error *err)
{
	const char *cure = errno == EPERM || errno == EACCES ? privilege_cure_for_bpf() : NULL;
	size_t length = strlen(err->message);

	if (cure)
		snprintf(err->message + length, sizeof(err->message) - length, " (%s)", cure);
	return -1;
}

/* Gives the program's descriptor, or -1. */
static int load(struct probes *probes, const struct planned_hook *planned,
		struct preemption_calls calls, struct error *err)
{
	/* Only raw programs can be preempted. A kernel with no JIT refuses them the calls. */
	int fd = planned->is_raw && calls.disable ? try_loading(probes, planned, calls) : -1;

	if (fd >= 0 || (fd = try_loading(probes, planned, (struct preemption_calls){ 0 })) >= 0)
		return fd;
	if (errno == EPERM || errno == ENOSYS)
		error_format_errno(err, "the kernel refuses BPF programs");
	else
		error_format_errno(err, "the kernel refuses the program for %s (set %s to see why)",
				   planned->tracepoint, DEBUG_VARIABLE);
	return add_cure(err);
}

/* The program then runs on every CPU. The event stays disabled, since nobody reads it. */
static int attach_to_event(uint64_t id, int cpu, int program)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.config = id,
					.disabled = true };
	int fd = open_perf_event(&attr, -1, cpu, -1);

	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF, program) == 0)
		return fd;
	scoped_close(&fd);
	return -1;
}

static int attach(const struct probes *probes, const struct planned_hook *planned, int cpu,
		  int program, struct error *err)
{
	uint64_t id;

	if (tracepoint_id(&probes->set.plan->tracepoints, planned->tracepoint, &id, err) < 0)
		return -1;

	int fd = planned->is_raw
			 ? bpf_raw_tracepoint_open(strchr(planned->tracepoint, ':') + 1, program)
			 : attach_to_event(id, cpu, program);

	if (fd >= 0)
		return fd;
	error_format_errno(err, "cannot attach to %s", planned->tracepoint);
	return add_cure(err);
}

static void *map_array(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static int open_maps(struct probes *probes, struct error *err)
{
	const struct planned_hook fetcher = { "its maps", true, { .role = ROLE_FETCH } };
	const struct spans none = { .min = UINT64_MAX, .first = UINT64_MAX };
	union handler_name unused;

	probes->fetcher = load(probes, &fetcher, (struct preemption_calls){ 0 }, err);
	if (probes->fetcher < 0)
		return -1;
	probes->control = map_array(probes->maps[MAP_CONTROL], sizeof(struct control));
	probes->cpus =
		map_array(probes->maps[MAP_CPUS], probes->cpu_count * sizeof(struct cpu_probes));
	probes->marks = map_array(probes->maps[MAP_MARKS], probes->mark_count);
	probes->waits = map_array(probes->maps[MAP_WAITS], WAIT_SLOTS * sizeof(struct wait_slot));
	if (!probes->control || !probes->cpus || !probes->marks || !probes->waits)
		return error_errno(err, "cannot map the BPF programs' arrays");
	if (!probes_find_name(probes, 0, &unused) && errno != ENOENT)
		return error_errno(err, "the kernel cannot run a program on request, as 5.10 can");
	probes->control->blank = (struct row_sums){ .spans = none };
	probes_set_window(probes, INT64_MAX, INT64_MAX);
	return 0;
}

static int add_probe(struct probes *probes, const struct planned_hook *planned, int cpu,
		     struct preemption_calls calls, struct error *err)
{
	struct attached_probe *probe = array_push(&probes->attached);

	probe->is_spare = planned->hook.is_spare;
	probe->program = load(probes, planned, calls, err);
	if (probe->program < 0)
		return -1;
	probe->attachment = attach(probes, planned, cpu, probe->program, err);
	return probe->attachment < 0 ? -1 : 0;
}

/* A tracepoint runs its programs in the order in which they were attached. */
static int attach_all(struct probes *probes, int cpu, struct error *err)
{
	bool can_preempt = preemption_is_possible();
	const struct preemption_calls calls =
		can_preempt ? preemption_find_calls() : (struct preemption_calls){ 0 };

	for (size_t i = 0; i < probes->set.hooks.count; i++) {
		struct planned_hook planned = probes->set.hooks.items[i];

		if (add_probe(probes, &planned, cpu, calls, err) < 0)
			return -1;
		/* Raises happen with interrupts off, where nothing is preempted. */
		planned.hook.is_spare =
			can_preempt && planned.is_raw && planned.hook.role != ROLE_RAISE;
		if (planned.hook.is_spare && add_probe(probes, &planned, cpu, calls, err) < 0)
			return -1;
	}
	return 0;
}

int probes_attach(struct probes *probes, const struct options *options, int cpu, struct error *err)
{
	struct cpu_list possible, online;

	if (system_cpus(options->sysfs, "possible", &possible, err) < 0 ||
	    system_cpus(options->sysfs, "online", &online, err) < 0)
		return -1;
	probes->online_count = cpu_list_count(&online);
	probes->cpu_count = (uint32_t)possible.highest + 1;
	probes->mark_count = probes->set.long_size == 8 ? MOST_TIDS_64 : MOST_TIDS_32;
	probes->row_room = (uint32_t)MIN(
		options->buffer_size
			? options->buffer_size / ROW_COST * probes->online_count
			: MAX(probes->online_count * DEFAULT_ROWS_PER_CPU, FEWEST_DEFAULT_ROWS),
		MOST_ROWS);
	libbpf_set_print(getenv(DEBUG_VARIABLE) ? print_debug : NULL);
	if (open_maps(probes, err) < 0)
		return -1;
	return attach_all(probes, cpu, err);
}

void probes_set_window(struct probes *probes, int64_t start, int64_t stop)
{
	probes->control->stop = (uint64_t)stop;
	probes->control->start = (uint64_t)start;
}

/* Has the fetching program copy a row or a name to `control`. A failure sets errno. */
static bool fetch(const struct probes *probes, const struct row_key *key, bool wants_name)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);
	volatile struct fetch *order = &probes->control->fetch;

	order->key = *key;
	order->wants_name = wants_name;
	order->found = false;
	if (bpf_prog_test_run_opts(probes->fetcher, &options) < 0)
		return false;
	errno = ENOENT;
	return order->found;
}

int probes_take_row(const struct probes *probes, const struct row_key *key, struct row_sums *row,
		    struct error *err)
{
	if (!fetch(probes, key, false))
		return error_errno(err, "cannot read the sums");
	*row = probes->control->fetch.row;
	return 0;
}

bool probes_find_name(const struct probes *probes, uint64_t hash, union handler_name *name)
{
	if (!fetch(probes, &(struct row_key){ .what = hash }, true))
		return false;
	*name = probes->control->fetch.name;
	return true;
}

uint64_t probes_count_misses(const struct probes *probes)
{
	uint64_t misses = 0, rescues = 0;

	for (size_t i = 0; i < probes->attached.count; i++) {
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (!probes->attached.items[i].is_spare &&
		    bpf_obj_get_info_by_fd(probes->attached.items[i].program, &info, &size) == 0)
			misses += info.recursion_misses;
	}
	for (uint32_t cpu = 0; cpu < probes->cpu_count; cpu++) {
		misses += probes->cpus[cpu].preemptions;
		rescues += probes->cpus[cpu].rescues;
	}
	return misses - MIN(rescues, misses);
}

static void close_if_open(int fd)
{
	if (fd > 0)
		close(fd);
}

static void unmap_array(const volatile void *memory, size_t size)
{
	if (memory)
		munmap((void *)memory, size);
}

void probes_close(struct probes *probes)
{
	unmap_array(probes->control, sizeof(struct control));
	unmap_array(probes->cpus, probes->cpu_count * sizeof(struct cpu_probes));
	unmap_array(probes->marks, probes->mark_count);
	unmap_array(probes->waits, WAIT_SLOTS * sizeof(struct wait_slot));
	close_if_open(probes->fetcher);
	for (size_t i = 0; i < probes->attached.count; i++) {
		close_if_open(probes->attached.items[i].attachment);
		close_if_open(probes->attached.items[i].program);
	}
	for (size_t i = 0; i < PROBE_MAPS; i++)
		close_if_open(probes->maps[i]);
	free(probes->attached.items);
	hooks_free(&probes->set);
}
