#include "record/events/resolve.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "record/events/generic.h"

/* On a hybrid machine, a generic event's config names its PMU from this bit up. */
#define PMU_TYPE_SHIFT 32

static char *next_term(char **rest)
{
	char *term = strsep(rest, ",");

	return term + strspn(term, " ");
}

static bool parse_word(const char *text, int base, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return *text && !strchr("+- ", *text) && !*end && !errno;
}

/* A raw event is spelt as in perf: an r and a hexadecimal number. */
static bool parse_raw(const char *text, uint64_t *config)
{
	return text[0] == 'r' && parse_word(text + 1, 16, config);
}

static void set_generic(const struct plan *plan, struct planned_event *event,
			const struct generic_event *generic)
{
	event->attr.type = generic->type;
	event->attr.config = generic->config;
	if (event->pmu && plan->pmus.core_count > 1)
		event->attr.config |= (uint64_t)event->pmu->type << PMU_TYPE_SHIFT;
}

/* A term is KEY=VALUE, or a bare KEY for a flag. */
static int apply_setting(struct planned_event *event, char *text, struct error *err)
{
	const char *key = strsep(&text, "=");
	bool is_rate = !strcmp(key, "period") || !strcmp(key, "freq");
	uint64_t value = 1;

	if (text && *text && !strcmp(key, "name")) {
		event->name = text;
		return 0;
	}
	if ((text && !parse_word(text, strncmp(text, "0x", 2) ? 10 : 16, &value)) ||
	    (is_rate && (!text || !value)))
		return error_usage(err, "term %s needs a number%s", key, is_rate ? " above 0" : "");
	if (is_rate) {
		event->attr.freq = *key == 'f';
		event->attr.sample_period = value;
		return 0;
	}
	if (!event->pmu)
		return error_set(err, "unknown term '%s': this event takes name, period and freq",
				 key);
	return pmu_set_term(event->pmu, key, value, &event->attr, err);
}

static bool sets_term(const char *terms, const char *key, size_t length)
{
	for (; terms; terms = strchr(terms, ','), terms += terms != NULL)
		if (!strncmp(terms, key, length) && terms[length] == '=')
			return true;
	return false;
}

/*
 * Applies an event that sysfs names. Where that says KEY=?, the user's @terms must give the value.
 */
static int apply_named(struct plan *plan, struct planned_event *event, const char *name,
		       const char *terms, struct error *err)
{
	const char *folder = event->pmu->folder;
	char *rest = read_text(&plan->arena, "%s/events/%s", folder, name);

	if (!rest)
		return error_errno(err, "%s/events/%s", folder, name);
	while (rest) {
		char *setting = next_term(&rest);
		size_t key_length = strcspn(setting, "=");

		if (strcmp(setting + key_length, "=?") != 0) {
			if (*setting && apply_setting(event, setting, err) < 0)
				return error_prefix(err, "%s/events/%s", folder, name);
		} else if (!sets_term(terms, setting, key_length)) {
			return error_set(err, "%s needs a value: add ,%.*s=NUMBER", name,
					 (int)key_length, setting);
		}
	}

	const char *scale = read_text(&plan->arena, "%s/events/%s.scale", folder, name);

	event->unit = read_text(&plan->arena, "%s/events/%s.unit", folder, name);
	event->scale = scale ? strtod(scale, NULL) : event->unit != NULL;
	return 0;
}

static int apply_term(struct plan *plan, struct planned_event *event, char *term, const char *terms,
		      struct error *err)
{
	const struct pmu *pmu = event->pmu;
	const char *named = pmu ? pmu_find_event(pmu, term) : NULL;
	struct generic_event generic;
	uint64_t config;

	if (named)
		return apply_named(plan, event, named, terms, err);
	if (pmu && pmu->is_core && generic_event_find(term, &generic) &&
	    generic.type != PERF_TYPE_SOFTWARE)
		set_generic(plan, event, &generic);
	else if (pmu && parse_raw(term, &config))
		event->attr.config = config;
	else
		return apply_setting(event, term, err);
	return 0;
}

static int push_with_terms(struct plan *plan, struct planned_event *event, const char *terms,
			   planned_events *found, struct error *err)
{
	char *rest = terms && *terms ? arena_strdup(&plan->arena, terms) : NULL;

	while (rest)
		if (apply_term(plan, event, next_term(&rest), terms, err) < 0)
			return -1;
	*array_push(found) = *event;
	return 0;
}

/* Resolves the form PMU/TERMS/. */
static int push_on_pmu(struct plan *plan, const struct pmu *pmu, const char *terms,
		       planned_events *found, struct error *err)
{
	struct planned_event event = {
		.name = arena_printf(&plan->arena, "%s/%s/", pmu->name, terms),
		.pmu = pmu,
		.attr.type = pmu->type,
	};

	return push_with_terms(plan, &event, terms, found, err);
}

/* Resolves a bare name on every PMU that has it, which with @is_generic is every core PMU. */
static int push_on_each_pmu(struct plan *plan, const char *name, const char *terms, bool is_generic,
			    planned_events *found, struct error *err)
{
	const char *all_terms =
		terms && *terms ? arena_printf(&plan->arena, "%s,%s", name, terms) : name;

	for (size_t i = 0; i < plan->pmus.pmus.count; i++) {
		const struct pmu *pmu = &plan->pmus.pmus.items[i];

		if ((is_generic ? pmu->is_core : pmu_find_event(pmu, name) != NULL) &&
		    push_on_pmu(plan, pmu, all_terms, found, err) < 0)
			return -1;
	}
	return 0;
}

/* Resolves "system:name", or a bare name or system as trace-cmd takes them. All may be globs. */
static int push_tracepoints(struct plan *plan, const char *glob, const char *terms,
			    planned_events *found, struct error *err)
{
	const char *whole_system = arena_printf(&plan->arena, "%s:*", glob);
	const name_list *names = &plan->tracepoints.names;
	bool is_bare = !strchr(glob, ':');

	if (tracepoints_load(&plan->tracepoints, plan->options->tracefs, err) < 0)
		return is_bare ? error_prefix(err, "not a software or PMU event") : -1;
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		struct planned_event event = { .name = name,
					       .tracepoint = name,
					       .attr.type = PERF_TYPE_TRACEPOINT };

		if (is_bare ? fnmatch(glob, strchr(name, ':') + 1, 0) &&
				      fnmatch(whole_system, name, 0)
			    : fnmatch(glob, name, 0))
			continue;
		if (push_with_terms(plan, &event, terms, found, err) < 0)
			return -1;
	}
	return 0;
}

static int push_matches(struct plan *plan, const char *name, const char *terms,
			planned_events *found, struct error *err)
{
	struct planned_event event = { .name = name, .attr.type = PERF_TYPE_RAW };
	size_t before = found->count;
	struct generic_event generic;
	uint64_t config;

	if (strchr(name, ':'))
		return push_tracepoints(plan, name, terms, found, err);
	if (pmus_load(&plan->pmus, plan->options->sysfs, err) < 0)
		return -1;
	for (size_t i = 0; terms && i < plan->pmus.pmus.count; i++)
		if (pmu_is_called(&plan->pmus.pmus.items[i], name) &&
		    push_on_pmu(plan, &plan->pmus.pmus.items[i], terms, found, err) < 0)
			return -1;
	if (found->count > before)
		return 0;

	bool is_generic = generic_event_find(name, &generic);

	if (is_generic || parse_raw(name, &config)) {
		if (plan->pmus.core_count > 1 &&
		    !(is_generic && generic.type == PERF_TYPE_SOFTWARE))
			return push_on_each_pmu(plan, name, terms, true, found, err);
		if (is_generic)
			set_generic(plan, &event, &generic);
		else
			event.attr.config = config;
		return push_with_terms(plan, &event, terms, found, err);
	}
	if (push_on_each_pmu(plan, name, terms, false, found, err) < 0)
		return -1;
	if (found->count > before)
		return 0;
	if (terms)
		return error_set(err,
				 "this machine has no PMU or event '%s': --list shows what it has",
				 name);
	return push_tracepoints(plan, name, NULL, found, err);
}

int resolve_event(struct plan *plan, const char *name, const char *terms, planned_events *found,
		  struct error *err)
{
	size_t before = found->count;

	if (push_matches(plan, name, terms, found, err) < 0)
		return -1;
	if (found->count == before)
		return error_set(err, "this kernel has no event '%s': --list shows what it has",
				 name);
	return 0;
}
