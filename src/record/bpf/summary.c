#include "config.h"

#include "record/bpf/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/bpf/harvest.h"

/* By this long after a moment, the programs that were running then have finished. */
#define SETTLE_NS 2000000

struct summary_writer {
	struct probes probes;
	struct harvest harvest;
};

static void sleep_until(int64_t time)
{
	const struct timespec until = { time / NS_PER_SECOND, time % NS_PER_SECOND };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

static bool wants_timeline(const struct options *options)
{
	return !options->classes_given || class_list_has_kind(&options->classes, KIND_TASK);
}

static int plan_hooks(struct summary_writer *summing, const struct recording *recording,
		      struct error *err)
{
	struct hook_set *set = &summing->probes.set;
	bool times_tasks = summing->harvest.has_timeline;
	bool times_waits = times_tasks && !recording->options->no_histograms;

	if (hooks_start(set, recording->plan, err) < 0 || hooks_add_class(set, NULL, err) < 0)
		return -1;

	bool parks_runs = hooks_have_task_runs(set);
	bool has_tasks = times_tasks || hooks_have_class(set, "hcall");

	if (((times_tasks || parks_runs) && hooks_add_task_event(set, ROLE_SWITCH, err) < 0) ||
	    (has_tasks && hooks_add_task_event(set, ROLE_BIRTH, err) < 0) ||
	    (times_waits && hooks_add_task_event(set, ROLE_WAKING, err) < 0))
		return -1;
	for (size_t i = 0; i < set->hooks.count; i++) {
		struct hook *hook = &set->hooks.items[i].hook;

		hook->interval_ns = (uint64_t)recording->options->interval_ns;
		hook->sums = true;
		hook->keeps_histograms = !recording->options->no_histograms;
		hook->times_tasks = times_tasks;
		hook->times_wakeups = hook->times_preemptions = times_waits;
		hook->parks_runs = parks_runs;
	}
	return 0;
}

static int begin_journal(struct summary_writer *summing, struct recording *recording,
			 struct error *err)
{
	const struct hook_set *set = &summing->probes.set;
	const struct trace_abi abi = { .big_endian = HOST_BIG_ENDIAN,
				       .long_size = (uint8_t)set->long_size,
				       .page_size = (uint32_t)sysconf(_SC_PAGESIZE) };
	SCOPED(scoped_free) const char **events = allocate(set->hooks.count, sizeof(*events));
	struct utsname name;

	uname(&name);
	for (size_t i = 0; i < set->hooks.count; i++)
		events[i] = set->hooks.items[i].tracepoint;

	const struct summary_origin origin = {
		.cpu_count = (uint32_t)recording->cpus.highest + 1,
		.has_timeline = summing->harvest.has_timeline,
		.hostname = name.nodename,
		.kernel = name.release,
		.arch = name.machine,
		.recorder_version = "kwork-record " PACKAGE_VERSION,
		.events = events,
		.event_count = set->hooks.count,
		.has_histograms = !recording->options->no_histograms,
	};

	return summary_begin(recording->journal, &abi, &summing->harvest.codec, &origin, err);
}

static int summary_open(struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	struct summary_writer *summing = recording->state = allocate(1, sizeof(*summing));

	summing->harvest = (struct harvest){
		.recording = recording,
		.names.probes = &summing->probes,
		.codec = { .kind = options->compression, .level = options->level },
		.has_timeline = wants_timeline(options),
	};
	if (plan_hooks(summing, recording, err) < 0 ||
	    probes_attach(&summing->probes, options, recording->cpus.highest, err) < 0)
		return error_prefix(err, "no BPF");
	if (summing->harvest.has_timeline)
		hotplug_start(&summing->harvest.hotplug, options, &recording->cpus);
	names_update_symbols(&summing->harvest.names);
	return begin_journal(summing, recording, err);
}

/* Returns late, so that each of the capture's ticks finds an interval settled. */
static int summary_start(struct recording *recording, struct error *err)
{
	struct summary_writer *summing = recording->state;
	int64_t start = clock_ns(CLOCK_MONOTONIC) + SETTLE_NS;
	int64_t duration = recording->options->duration_ns;

	(void)err;
	probes_set_window(&summing->probes, start, duration ? start + duration : INT64_MAX);
	sleep_until(start + SETTLE_NS);
	return 0;
}

static int summary_tick(struct recording *recording, struct error *err)
{
	struct summary_writer *summing = recording->state;
	int64_t settled = clock_ns(CLOCK_MONOTONIC) - SETTLE_NS;

	/* The last interval is conclude()'s, which adds the runs that never ended. */
	settled = MIN(settled, (int64_t)summing->probes.control->stop - 1);
	if (harvest_until(&summing->harvest, settled, false, err) < 0 ||
	    journal_add(recording->journal, JOURNAL_CHECKPOINT, 0, NULL, 0, err) < 0)
		return -1;
	return journal_flush(recording->journal, err);
}

static int summary_stop(struct recording *recording, struct error *err)
{
	struct probes *probes = &((struct summary_writer *)recording->state)->probes;
	int64_t stop = MIN(clock_ns(CLOCK_MONOTONIC) + SETTLE_NS, (int64_t)probes->control->stop);

	(void)err;
	probes_set_window(probes, (int64_t)probes->control->start, stop);
	sleep_until(stop + SETTLE_NS);
	return 0;
}

static int summary_conclude(struct recording *recording, struct error *err)
{
	struct summary_writer *summing = recording->state;

	return harvest_until(&summing->harvest, (int64_t)summing->probes.control->stop, true, err);
}

static void summary_summarize(const struct recording *recording)
{
	const struct summary_writer *summing = recording->state;

	if (summing->harvest.overflows)
		note("%" PRIu64 " events found a BPF map full and are not in the sums: give a "
		     "larger -m, or a shorter --interval",
		     summing->harvest.overflows);
}

static void summary_close(struct recording *recording)
{
	struct summary_writer *summing = recording->state;

	harvest_free(&summing->harvest);
	probes_close(&summing->probes);
}

const struct backend summary_backend = {
	.name = "bpf",
	.default_output = SUMMARY_DEFAULT_OUTPUT,
	.keeps_journal = true,
	.fallback = &ftrace_backend,
	.open = summary_open,
	.start = summary_start,
	.tick = summary_tick,
	.stop = summary_stop,
	.conclude = summary_conclude,
	.summarize = summary_summarize,
	.close = summary_close,
};
