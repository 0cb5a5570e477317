#include "record/events/list.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "cli/messages.h"
#include "record/events/generic.h"
#include "record/events/pmu.h"
#include "record/events/tracepoints.h"

enum kind {
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_CACHE,
	KIND_PMU,
	KIND_TRACEPOINT,
	KIND_COUNT
};

static const struct {
	const char *label;
	const char *words[2]; /* a pattern that selects the whole kind */
} kinds[KIND_COUNT] = {
	[KIND_HARDWARE] = { "Hardware event", { "hw", "hardware" } },
	[KIND_SOFTWARE] = { "Software event", { "sw", "software" } },
	[KIND_CACHE] = { "Hardware cache event", { "cache", "hwcache" } },
	[KIND_PMU] = { "Kernel PMU event", { "pmu", "pmu" } },
	[KIND_TRACEPOINT] = { "Tracepoint event", { "tracepoint", "tracepoints" } },
};

struct listing {
	const struct options *options;
	const char *pattern; /* or NULL */
	enum kind only;	     /* KIND_COUNT for all */
	struct pmu_list pmus;
	size_t printed;
};

/* A glob matches the whole name, or the part after its system or PMU; other text, any part. */
static bool matches(const char *pattern, const char *name)
{
	char bare[256];

	if (!name)
		return false;
	if (!strpbrk(pattern, "*?["))
		return strcasestr(name, pattern) != NULL;
	if (!fnmatch(pattern, name, FNM_CASEFOLD))
		return true;
	name = strpbrk(name, ":/");
	if (!name)
		return false;
	snprintf(bare, sizeof(bare), "%.*s", (int)strcspn(name + 1, "/"), name + 1);
	return !fnmatch(pattern, bare, FNM_CASEFOLD);
}

static bool wants(const struct listing *listing, enum kind kind)
{
	return listing->only == KIND_COUNT || listing->only == kind;
}

static void print_event(struct listing *listing, enum kind kind, const char *name,
			const char *alias)
{
	char names[600];

	if (!wants(listing, kind) || (listing->pattern && !matches(listing->pattern, name) &&
				      !matches(listing->pattern, alias)))
		return;
	snprintf(names, sizeof(names), "%s%s%s", name, alias ? " OR " : "", alias ? alias : "");
	printf("  %-50s [%s]\n", names, kinds[kind].label);
	listing->printed++;
}

/* Asks the kernel for a disabled counter on this process. Without permission, assumes yes. */
static bool kernel_supports(const struct generic_event *event, const struct pmu *hybrid)
{
	struct perf_event_attr attr = {
		.type = event->type,
		.config = event->config | (hybrid ? (uint64_t)hybrid->type << 32 : 0),
		.disabled = true,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	SCOPED(scoped_close) int fd = open_perf_event(&attr, 0, -1, -1);

	return fd >= 0 || errno == EACCES || errno == EPERM;
}

static bool has_hardware_event(const struct listing *listing, const struct generic_event *event)
{
	/* With another machine's sysfs, this kernel cannot be asked. */
	bool is_local = !strcmp(listing->options->sysfs, "/sys");

	for (size_t i = 0; i < listing->pmus.pmus.count; i++) {
		const struct pmu *pmu = &listing->pmus.pmus.items[i];

		if (pmu->is_core &&
		    (is_local ? kernel_supports(event, listing->pmus.core_count > 1 ? pmu : NULL)
			      : pmu_find_event(pmu, event->name) != NULL))
			return true;
	}
	return false;
}

static void list_generic(struct listing *listing)
{
	struct generic_event event;

	for (size_t i = 0; generic_event_at(i, &event); i++) {
		enum kind kind = event.type == PERF_TYPE_SOFTWARE   ? KIND_SOFTWARE
				 : event.type == PERF_TYPE_HARDWARE ? KIND_HARDWARE
								    : KIND_CACHE;

		if (kind == KIND_SOFTWARE ||
		    (wants(listing, kind) && has_hardware_event(listing, &event)))
			print_event(listing, kind, event.name, event.alias);
	}
}

static void list_pmus(struct listing *listing)
{
	for (size_t i = 0; i < listing->pmus.pmus.count; i++) {
		const struct pmu *pmu = &listing->pmus.pmus.items[i];

		for (size_t j = 0; j < pmu->events.count; j++) {
			const char *event = pmu->events.items[j];
			char full[2 * NAME_MAX + 3];

			snprintf(full, sizeof(full), "%s/%s/", pmu->name, event);
			if (pmu->is_core)
				print_event(listing, KIND_PMU, event, full);
			else
				print_event(listing, KIND_PMU, full, NULL);
		}
	}
}

static int list_tracepoints(struct listing *listing, struct error *err)
{
	SCOPED(tracepoints_free) struct tracepoints tracepoints = { 0 };
	int status = tracepoints_load(&tracepoints, listing->options->tracefs, err);

	for (size_t i = 0; i < tracepoints.names.count; i++)
		print_event(listing, KIND_TRACEPOINT, tracepoints.names.items[i], NULL);
	if (status < 0 && listing->printed) {
		note("tracepoints are left out: %s", err->message);
		return 0;
	}
	return status;
}

int list_events(const struct options *options, struct error *err)
{
	struct listing listing = { options, options->list_pattern, KIND_COUNT, .printed = 0 };

	for (enum kind kind = 0; kind < KIND_COUNT && listing.pattern; kind++) {
		if (!strcmp(listing.pattern, kinds[kind].words[0]) ||
		    !strcmp(listing.pattern, kinds[kind].words[1])) {
			listing.only = kind;
			listing.pattern = NULL;
		}
	}

	int status = pmus_load(&listing.pmus, options->sysfs, err);

	if (status == 0) {
		list_generic(&listing);
		list_pmus(&listing);
		if (wants(&listing, KIND_TRACEPOINT))
			status = list_tracepoints(&listing, err);
	}
	if (status == 0 && !listing.printed)
		note("no event matches '%s'", options->list_pattern);
	pmus_free(&listing.pmus);
	return status;
}
