#include "record/perf/counters.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/messages.h"
#include "formats/perf/write_record.h"
#include "record/perf/refusal.h"

#define TIMES_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* The kernel allows a group no more than this in one read. */
#define LARGEST_READ (16U << 10)

static void close_counters(struct opened_event *events, size_t count)
{
	for (struct opened_event *event = events; event < events + count; event++) {
		for (size_t i = 0; i < event->counters.count; i++)
			close(event->counters.items[i].fd);
		event->counters.count = 0;
	}
}

/* Gives the descriptor, or -1 with errno set. */
static int open_counter(struct opened_event *event, int32_t tid, int cpu, int leader_fd)
{
	struct perf_event_attr attr = event->attr;
	struct counter counter = { .cpu = cpu };

	if (event->is_counted) {
		attr.sample_type = 0;
		attr.inherit = tid >= 0;
	}
	attr.disabled = leader_fd < 0;
	counter.fd = open_perf_event(&attr, tid, cpu, leader_fd);
	if (counter.fd < 0)
		return -1;
	if (ioctl(counter.fd, PERF_EVENT_IOC_ID, &counter.id) < 0) {
		close(counter.fd);
		return -1;
	}
	*array_push(&event->counters) = counter;
	return counter.fd;
}

/* Gives false, with `refused` and `refusal` set, if the kernel refuses one of the events. */
static bool open_group_at(struct event_set *set, struct opened_event *leader, int32_t tid, int cpu)
{
	int leader_fd = -1;

	for (uint32_t i = 0; i < leader->planned->group_size; i++) {
		int fd = open_counter(leader + i, tid, cpu, leader_fd);

		/* The thread has ended since it was listed. */
		if (fd < 0 && errno == ESRCH)
			return true;
		if (fd < 0) {
			set->refused = leader + i;
			set->refusal = errno;
			return false;
		}
		if (i == 0)
			leader_fd = fd;
	}
	return true;
}

/* The PMU that limits a group to some CPUs, or NULL. */
static const struct pmu *group_pmu(const struct opened_event *leader)
{
	for (uint32_t i = 0; i < leader->planned->group_size; i++)
		if (binding_pmu(leader[i].planned))
			return leader[i].planned->pmu;
	return NULL;
}

static bool open_group_on(struct event_set *set, struct opened_event *leader, int cpu,
			  bool for_tasks)
{
	const task_list *threads = &set->threads;

	if (!for_tasks)
		return open_group_at(set, leader, -1, cpu);
	for (size_t i = 0; i < threads->count; i++)
		if (!open_group_at(set, leader, threads->items[i].tid, cpu))
			return false;
	return true;
}

/*
 * An uncore PMU counts for a whole package from one CPU. If that CPU goes offline, the kernel moves
 * the events to another.
 */
static bool is_uncore(const struct opened_event *leader)
{
	const struct pmu *pmu = group_pmu(leader);

	return pmu && pmu->is_uncore;
}

static bool can_count_on(const struct opened_event *leader, int cpu)
{
	const struct pmu *pmu = group_pmu(leader);

	return !pmu || cpu_list_has(pmu->cpus, cpu);
}

/* Opens all of a group's counters or none. */
static bool try_group(struct event_set *set, struct opened_event *leader)
{
	const struct recording *recording = set->recording;
	bool for_tasks = recording->options->pids.count && !is_uncore(leader), opened = true;
	const struct cpu_list *cpus = is_uncore(leader) ? group_pmu(leader)->cpus : &set->cpus;

	if (for_tasks && leader->is_counted && recording->options->cpus.highest < 0) {
		opened = open_group_on(set, leader, -1, true);
	} else {
		for (int cpu = 0; cpu <= cpus->highest && opened; cpu++)
			if (cpu_list_has(cpus, cpu) && can_count_on(leader, cpu))
				opened = open_group_on(set, leader, cpu, for_tasks);
	}
	if (!opened)
		close_counters(leader, leader->planned->group_size);
	return opened;
}

static void set_common(const struct event_set *set, struct opened_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	*attr = event->planned->attr;
	attr->size = sizeof(*attr);
	attr->sample_type = PERF_WRITTEN_SAMPLE_TYPE | (set->has_addresses ? PERF_SAMPLE_IP : 0);
	attr->read_format = PERF_FORMAT_ID | set->lost_format;
	attr->sample_id_all = true;
	attr->use_clockid = true;
	attr->clockid = set->clock;
	attr->inherit = set->recording->options->pids.count > 0;
}

static void limit_frequency(const struct event_set *set, struct opened_event *event)
{
	int64_t most = read_number("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX);

	if (!event->attr.freq || event->attr.sample_freq <= (uint64_t)most)
		return;
	event->attr.sample_freq = (uint64_t)most;
	if (!set->recording->options->quiet)
		note("%s is sampled at %" PRId64
		     " Hz, the limit in kernel.perf_event_max_sample_rate",
		     event->planned->name, most);
}

static bool needs_period(const struct opened_event *event)
{
	const struct planned_event *planned = event->planned;

	/* Asked for the period, the kernel samples every software event and ignores a fixed one. */
	if (!event->attr.freq && event->attr.sample_period > 1)
		return false;
	/*
	 * One hit of some tracepoints, such as sched_stat_runtime, counts for many, so their
	 * samples need the period. No class has such a tracepoint.
	 */
	return event->attr.freq || planned->reads_counters || !planned->tracepoint ||
	       !catalog_has_event(planned->tracepoint);
}

static int set_sampled(const struct event_set *set, struct opened_event *event,
		       const struct opened_event *leader, struct error *err)
{
	const struct planned_event *planned = event->planned;
	struct perf_event_attr *attr = &event->attr;

	set_common(set, event);
	if (planned->tracepoint) {
		uint64_t id;

		if (tracepoint_id(&set->recording->plan->tracepoints, planned->tracepoint, &id,
				  err) < 0)
			return -1;
		attr->config = id;
		attr->sample_type |= PERF_SAMPLE_RAW;
	}
	limit_frequency(set, event);
	if (needs_period(event))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (set->recording->options->stacks)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (planned->reads_counters) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format |= TIMES_FORMAT;
		if (leader->planned->group_size > 1)
			attr->read_format |= PERF_FORMAT_GROUP;
	}
	return 0;
}

static void set_counted(const struct event_set *set, struct opened_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	uint64_t config = attr->config;

	set_common(set, event);
	event->is_counted = true;
	attr->config = config;
	attr->sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_ID | TIMES_FORMAT;
	attr->freq = false;
	attr->sample_period = 0;
	/* A reading is the sum over a thread's children, not a total for each. */
	attr->inherit = false;
}

/* Before Linux 6.12, samples that read counters cannot follow a task's children. */
static bool try_without_children(struct event_set *set, struct opened_event *leader)
{
	if (set->refusal != EINVAL || !leader->attr.inherit || !leader->planned->reads_counters)
		return false;
	for (uint32_t i = 0; i < leader->planned->group_size; i++)
		leader[i].attr.inherit = false;
	if (!try_group(set, leader))
		return false;
	note("this kernel cannot sample %s:S in new threads and children", leader->planned->name);
	return true;
}

static bool try_counting(struct event_set *set, struct opened_event *leader)
{
	const struct options *options = set->recording->options;

	if ((set->refusal != EINVAL && set->refusal != EOPNOTSUPP) || set->refused != leader ||
	    leader->planned->tracepoint || leader->attr.type == PERF_TYPE_SOFTWARE)
		return false;
	for (uint32_t i = 0; i < leader->planned->group_size; i++)
		set_counted(set, leader + i);
	if (!try_group(set, leader))
		return false;
	if (!options->quiet)
		note("%s cannot be sampled, so it is read every %g s", leader->planned->name,
		     (double)options->interval_ns / NS_PER_SECOND);
	return true;
}

static int set_filter(const struct opened_event *event, struct error *err)
{
	const struct planned_event *planned = event->planned;

	for (size_t i = event->first_new; planned->filter && i < event->counters.count; i++)
		if (ioctl(event->counters.items[i].fd, PERF_EVENT_IOC_SET_FILTER, planned->filter) <
		    0)
			return explain_bad_filter(planned->tracepoint, planned->filter, err);
	return 0;
}

static int open_group(struct event_set *set, struct opened_event *leader, struct error *err)
{
	uint32_t size = leader->planned->group_size;

	for (uint32_t i = 0; i < size; i++)
		if (set_sampled(set, leader + i, leader, err) < 0)
			return -1;
	if (!try_group(set, leader) && !try_without_children(set, leader) &&
	    !try_counting(set, leader))
		return explain_refusal(set, err);
	if (!leader->counters.count)
		note("%s is left out: its PMU has none of the recorded CPUs",
		     leader->planned->name);
	for (uint32_t i = 0; i < size; i++)
		if (set_filter(leader + i, err) < 0)
			return -1;
	return 0;
}

/* Newer features are left out one by one until the kernel accepts the event. */
int event_set_open_dummy(struct event_set *set, uint32_t watermark, struct error *err)
{
	struct opened_event *dummy = event_set_dummy(set);
	struct perf_event_attr *attr = &dummy->attr;
	const struct planned_event *switches =
		plan_find_tracepoint(set->recording->plan, "sched:sched_switch");

	close_counters(dummy, 1);
	set->lost_format = PERF_READ_FORMAT_LOST;
	set_common(set, dummy);
	attr->comm = attr->comm_exec = attr->task = true;
	attr->mmap = attr->mmap2 = attr->build_id = set->has_addresses;
	/* With -p, sched_switch shows only a task's departures. These records add its arrivals. */
	attr->context_switch = set->threads.count && switches && !switches->filter;
	attr->watermark = true;
	attr->wakeup_watermark = watermark;
	while (!try_group(set, dummy)) {
		if (set->refusal != EINVAL || (!set->lost_format && !attr->build_id))
			return explain_refusal(set, err);
		if (!set->lost_format)
			attr->build_id = false;
		attr->read_format &= ~set->lost_format;
		set->lost_format = 0;
	}
	return dummy->counters.count ? 0 : error_set(err, "-p: the processes have ended");
}

/* A group on one PMU's CPUs takes its tracepoints with it, and reports would miss the rest. */
static void warn_of_partial_cover(const struct event_set *set)
{
	for (size_t i = 0; i < set->events.count && !set->threads.count; i++) {
		const char *tracepoint = set->events.items[i].planned->tracepoint;
		size_t cpus = 0;

		for (size_t j = 0; tracepoint && j < set->events.count; j++)
			if (set->events.items[j].planned->tracepoint == tracepoint)
				cpus += set->events.items[j].counters.count;
		if (tracepoint && cpus < event_set_dummy(set)->counters.count)
			note("%s is recorded on %zu CPUs only, those of its group's PMU",
			     tracepoint, cpus);
	}
}

int event_set_init(struct event_set *set, const struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	const planned_events *planned = &recording->plan->events;

	set->recording = recording;
	set->cpus = recording->cpus;
	if (!system_find_clock(options->clock, &set->clock))
		return error_set(err,
				 "--clock: perf has no clock '%s', only: mono mono_raw boot tai",
				 options->clock);
	if (tasks_list_chosen(options, &set->threads, err) < 0)
		return -1;
	/*
	 * A task's events can be opened for a CPU that is offline. They must be opened now, since a
	 * child inherits only the events that exist when it is forked.
	 */
	if (options->pids.count && options->cpus.highest < 0 &&
	    system_cpus(options->sysfs, "present", &set->cpus, err) < 0)
		return -1;
	array_extend_to(&set->events, planned->count + 1);
	set->has_addresses = recording->options->stacks;
	for (size_t i = 0; i < planned->count; i++) {
		set->events.items[i].planned = &planned->items[i];
		set->has_addresses |= !planned->items[i].tracepoint;
	}
	set->dummy = (struct planned_event){
		.name = "dummy:u",
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_DUMMY,
			  .sample_period = 1,
			  .exclude_kernel = true,
			  .exclude_hv = true },
		.group_size = 1,
	};
	event_set_dummy(set)->planned = &set->dummy;
	return 0;
}

int event_set_open_planned(struct event_set *set, struct error *err)
{
	const planned_events *planned = &set->recording->plan->events;

	for (size_t i = 0; i < planned->count; i += planned->items[i].group_size)
		if (open_group(set, &set->events.items[i], err) < 0)
			return -1;
	warn_of_partial_cover(set);
	return 0;
}

int event_set_add_cpu(struct event_set *set, int cpu, struct error *err)
{
	struct opened_event *events = set->events.items;

	cpu_list_add(&set->cpus, cpu);
	for (size_t i = 0; i < set->events.count; i++)
		events[i].first_new = events[i].counters.count;
	for (size_t i = 0; i < set->events.count; i += events[i].planned->group_size)
		if (!is_uncore(&events[i]) && can_count_on(&events[i], cpu) &&
		    !open_group_at(set, &events[i], -1, cpu))
			return explain_refusal(set, err);
	for (size_t i = 0; i < set->events.count; i++)
		if (set_filter(&events[i], err) < 0)
			return -1;
	return 0;
}

static void drop_counters_on(struct opened_event *event, int cpu)
{
	size_t kept = 0;

	for (size_t i = 0; i < event->counters.count; i++) {
		const struct counter counter = event->counters.items[i];

		if (counter.cpu == cpu) {
			event->closed_total += counter.latest;
			close(counter.fd);
		} else {
			event->counters.items[kept++] = counter;
		}
	}
	event->first_new = event->counters.count = kept;
}

void event_set_drop_cpu(struct event_set *set, int cpu)
{
	struct opened_event *events = set->events.items;

	for (size_t i = 0; i < set->events.count; i += events[i].planned->group_size)
		for (size_t j = 0; j < events[i].planned->group_size && !is_uncore(&events[i]); j++)
			drop_counters_on(&events[i + j], cpu);
}

int opened_event_switch(const struct opened_event *event, bool on, struct error *err)
{
	for (size_t i = on ? event->first_new : 0; i < event->counters.count; i++)
		if (ioctl(event->counters.items[i].fd,
			  on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) < 0)
			return error_errno(err, "cannot %s %s", on ? "start" : "stop",
					   event->planned->name);
	return 0;
}

int event_set_switch(const struct event_set *set, bool with_totals, bool on, struct error *err)
{
	/* Members follow their leader. */
	for (size_t i = 0; i < set->events.count; i += set->events.items[i].planned->group_size) {
		const struct opened_event *event = &set->events.items[i];
		bool has_totals = event->attr.sample_type & PERF_SAMPLE_READ;

		if (has_totals == with_totals && opened_event_switch(event, on, err) < 0)
			return -1;
	}
	return 0;
}

static uint64_t read_lost(const struct opened_event *event, int fd)
{
	uint64_t words[LARGEST_READ / 8], format = event->attr.read_format;
	/*
	 * The words are: a value or the number of members, perhaps two times, in a group the
	 * leader's value, the id, and the count of losses.
	 */
	size_t at = 2 + (format & TIMES_FORMAT ? 2 : 0) + !!(format & PERF_FORMAT_GROUP);

	return read(fd, words, sizeof(words)) > (ssize_t)(at * 8) ? words[at] : 0;
}

uint64_t event_set_lost(const struct event_set *set, int cpu)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < set->events.count; i++) {
		const struct opened_event *event = &set->events.items[i];

		if (!(event->attr.read_format & PERF_READ_FORMAT_LOST) ||
		    !event->attr.sample_period)
			continue;
		for (size_t j = 0; j < event->counters.count; j++)
			if (event->counters.items[j].cpu == cpu)
				lost += read_lost(event, event->counters.items[j].fd);
	}
	return lost;
}

void event_set_close(struct event_set *set)
{
	close_counters(set->events.items, set->events.count);
	for (size_t i = 0; i < set->events.count; i++)
		free(set->events.items[i].counters.items);
	free(set->events.items);
	free(set->threads.items);
}
