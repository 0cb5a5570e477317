#include "record/events/pmu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Files such as energy-pkg.scale describe an event, and are none themselves. */
static bool is_event_name(const char *name)
{
	static const char *const suffixes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(dot, suffixes[i]))
			return false;
	return true;
}

static int load_events(struct pmu_list *list, struct pmu *pmu, struct error *err)
{
	const char *folder = arena_printf(&list->arena, "%s/events", pmu->folder);
	size_t kept = 0;

	if (list_folder(&list->arena, folder, &pmu->events, err) < 0)
		return -1;
	for (size_t i = 0; i < pmu->events.count; i++)
		if (is_event_name(pmu->events.items[i]))
			pmu->events.items[kept++] = pmu->events.items[i];
	pmu->events.count = kept;
	return 0;
}

static void load_cpus(struct pmu_list *list, struct pmu *pmu)
{
	const char *text = read_text(&list->arena, "%s/cpus", pmu->folder);

	pmu->is_core = text || !strcmp(pmu->name, "cpu") || !strcmp(pmu->name, "cpum_cf");
	list->core_count += pmu->is_core;
	if (!pmu->is_core) {
		text = read_text(&list->arena, "%s/cpumask", pmu->folder);
		pmu->is_uncore = text != NULL;
	}
	if (!text)
		return;

	struct cpu_list *cpus = arena_alloc(&list->arena, sizeof(*cpus));

	/* The list is empty while all of the PMU's CPUs are offline. */
	if (!parse_cpu_list(text, cpus))
		cpus->highest = -1;
	pmu->cpus = cpus;
}

static int load_pmu(struct pmu_list *list, const char *devices, const char *name, struct error *err)
{
	const char *folder = arena_printf(&list->arena, "%s/%s", devices, name);
	const char *text = read_text(&list->arena, "%s/type", folder);
	int64_t type;

	if (!text || !parse_integer(text, &type))
		return 0;

	struct pmu *pmu = array_push(&list->pmus);

	*pmu = (struct pmu){ .name = name, .folder = folder, .type = (uint32_t)type };
	load_cpus(list, pmu);
	return load_events(list, pmu, err);
}

int pmus_load(struct pmu_list *list, const char *sysfs, struct error *err)
{
	if (list->loaded)
		return 0;
	list->loaded = true;

	const char *devices = arena_printf(&list->arena, "%s/bus/event_source/devices", sysfs);
	SCOPED(scoped_free) name_list names = { 0 };
	int status = list_folder(&list->arena, devices, &names, err);

	for (size_t i = 0; i < names.count && status == 0; i++)
		status = load_pmu(list, devices, names.items[i], err);
	return status;
}

void pmus_free(struct pmu_list *list)
{
	for (size_t i = 0; i < list->pmus.count; i++)
		free(list->pmus.items[i].events.items);
	free(list->pmus.items);
	arena_free(&list->arena);
}

static bool is_of_family(const char *full, const char *family)
{
	size_t length = strlen(family);

	if (strncmp(full, family, length) != 0)
		return false;
	full += length;
	return !*full || (full[0] == '_' && full[1] && !full[1 + strspn(full + 1, "0123456789")]);
}

bool pmu_is_called(const struct pmu *pmu, const char *name)
{
	static const char prefix[] = "uncore_";

	return is_of_family(pmu->name, name) || (!strncmp(pmu->name, prefix, strlen(prefix)) &&
						 is_of_family(pmu->name + strlen(prefix), name));
}

const char *pmu_find_event(const struct pmu *pmu, const char *name)
{
	for (size_t i = 0; i < pmu->events.count; i++)
		if (!strcasecmp(pmu->events.items[i], name))
			return pmu->events.items[i];
	return NULL;
}

static __u64 *config_word(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* @format is such as "config:0-7,32-35". The value fills those bits from the lowest up. */
static int spread_bits(char *format, uint64_t value, struct perf_event_attr *attr,
		       struct error *err)
{
	const char *word_name = strsep(&format, ":");
	__u64 *word = config_word(attr, word_name);
	struct cpu_list bits;
	uint64_t left = value;
	unsigned width = 0;

	if (!word || !format || !parse_cpu_list(format, &bits) || bits.highest > 63)
		return error_set(err, "its format in sysfs, for %s, is not understood", word_name);
	for (int bit = 0; bit <= bits.highest; bit++) {
		if (cpu_list_has(&bits, bit)) {
			*word = (*word & ~(UINT64_C(1) << bit)) | (left & 1) << bit;
			left >>= 1;
			width++;
		}
	}
	return left ? error_set(err, "%#" PRIx64 " does not fit in %u bits", value, width) : 0;
}

static int explain_unknown_term(const struct pmu *pmu, const char *term, struct arena *arena,
				struct error *err)
{
	SCOPED(buffer_free) struct buffer known = { 0 };
	SCOPED(scoped_free) name_list names = { 0 };

	list_folder(arena, arena_printf(arena, "%s/format", pmu->folder), &names, err);
	for (size_t i = 0; i < names.count; i++)
		buffer_printf(&known, "%s, ", names.items[i]);
	return error_set(err,
			 "%s has no event or term '%s'; --list %s shows its events, and its terms "
			 "are %sconfig, config1, config2, name, period, freq",
			 pmu->name, term, pmu->name, buffer_text(&known));
}

int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value,
		 struct perf_event_attr *attr, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	char *format = read_text(&arena, "%s/format/%s", pmu->folder, term);
	__u64 *word = config_word(attr, term);

	if (format)
		return spread_bits(format, value, attr, err) < 0
			       ? error_prefix(err, "term %s", term)
			       : 0;
	if (!word)
		return explain_unknown_term(pmu, term, &arena, err);
	*word = value;
	return 0;
}
