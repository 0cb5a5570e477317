#include "record/events/syntax.h"

#include "record/events/resolve.h"

#define MODIFIERS "ukhGHpDS"
#define MOST_PRECISE 3

/* Cuts off the text up to the next comma outside {braces} and /terms/, as strsep() would. */
static char *next_item(char **rest)
{
	char *item = *rest + strspn(*rest, " "), *at = item;
	bool in_terms = false, in_group = false;

	for (; *at && (*at != ',' || in_terms || in_group); at++) {
		in_terms ^= *at == '/';
		in_group = *at == '{' || (in_group && *at != '}');
	}
	*rest = *at ? at + 1 : NULL;
	while (at > item && at[-1] == ' ')
		at--;
	*at = '\0';
	return item;
}

static bool are_modifiers(const char *text)
{
	return !text[strspn(text, MODIFIERS)];
}

static void apply_modifiers(struct planned_event *event, const char *modifiers, bool leads)
{
	struct perf_event_attr *attr = &event->attr;

	if (strpbrk(modifiers, "ukh")) {
		attr->exclude_user = !strchr(modifiers, 'u');
		attr->exclude_kernel = !strchr(modifiers, 'k');
		attr->exclude_hv = !strchr(modifiers, 'h');
	}
	if (strpbrk(modifiers, "GH")) {
		attr->exclude_guest = !strchr(modifiers, 'G');
		attr->exclude_host = !strchr(modifiers, 'H');
	}
	for (const char *at = modifiers; *at; at++)
		if (*at == 'p' && attr->precise_ip < MOST_PRECISE)
			attr->precise_ip++;
	attr->pinned |= leads && strchr(modifiers, 'D');
	event->reads_counters |= strchr(modifiers, 'S') != NULL;
}

/* Appends the events that NAME[:MODIFIERS] or NAME/TERMS/[MODIFIERS] stands for. */
static int expand(struct plan *plan, char *text, planned_events *found, struct error *err)
{
	char *slash = strchr(text, '/'), *colon = strrchr(text, ':'), *terms = NULL;
	const char *modifiers = "";
	size_t first = found->count;

	if (slash) {
		char *close = strchr(slash + 1, '/');

		if (!close)
			return error_usage(err, "the terms after / need a closing /");
		*slash = *close = '\0';
		terms = slash + 1;
		modifiers = close + 1 + (close[1] == ':');
	} else if (colon && colon[1] && are_modifiers(colon + 1)) {
		*colon = '\0';
		modifiers = colon + 1;
	}
	if (!are_modifiers(modifiers))
		return error_usage(err, "the modifiers are " MODIFIERS);
	if (!*text || strpbrk(text, "{}"))
		return error_usage(err, *text ? "a brace is out of place" : "a name is missing");
	if (resolve_event(plan, text, terms, found, err) < 0)
		return -1;
	for (size_t i = first; *modifiers && i < found->count; i++) {
		struct planned_event *event = &found->items[i];

		apply_modifiers(event, modifiers, true);
		if (!event->tracepoint)
			event->name = arena_printf(&plan->arena, "%s%s%s", event->name,
						   strchr(event->name, '/') ? "" : ":", modifiers);
		if (!plan->needs_perf)
			plan->needs_perf = "a modifier";
	}
	return 0;
}

static void append(struct plan *plan, const struct planned_event *event)
{
	*array_push(&plan->events) = *event;
	if (!plan->needs_perf && (!event->tracepoint || event->attr.sample_period))
		plan->needs_perf = event->name;
}

static bool is_same(const struct planned_event *a, const struct planned_event *b)
{
	return !strcmp(a->name, b->name) && !memcmp(&a->attr, &b->attr, sizeof(a->attr)) &&
	       a->reads_counters == b->reads_counters &&
	       !strcmp(a->filter ? a->filter : "", b->filter ? b->filter : "");
}

/* An event recorded twice would be counted twice. Gives 1 for a plain repeat, 0 if new, or -1. */
static int check_repeat(struct plan *plan, const struct planned_event *event, struct error *err)
{
	for (size_t i = 0; event->group_size == 1 && i < plan->events.count; i++)
		if (plan->events.items[i].group_size == 1 && is_same(&plan->events.items[i], event))
			return 1;
	if (!event->tracepoint || !is_sampled(event) ||
	    !plan_find_tracepoint(plan, event->tracepoint))
		return 0;
	return error_usage(err, "%s is named twice, in different ways", event->tracepoint);
}

static int add_lone_events(struct plan *plan, planned_events *found, struct error *err)
{
	for (size_t i = 0; i < found->count; i++) {
		found->items[i].group_size = 1;

		int repeat = check_repeat(plan, &found->items[i], err);

		if (repeat < 0)
			return -1;
		if (!repeat)
			append(plan, &found->items[i]);
	}
	return 0;
}

/* Makes one group of the events that are bound to @pmu or to no PMU. */
static int add_group_on(struct plan *plan, const planned_events *found, const struct pmu *pmu,
			bool is_first, const char *modifiers, struct error *err)
{
	size_t leader = plan->events.count;

	for (size_t i = 0; i < found->count; i++) {
		struct planned_event event = found->items[i];
		bool leads = plan->events.count == leader;

		if (binding_pmu(&event) && binding_pmu(&event) != pmu)
			continue;
		apply_modifiers(&event, modifiers, leads);
		if (!leads)
			event.reads_counters = plan->events.items[leader].reads_counters;
		event.group_size = leads ? UINT32_MAX : 0;
		/* Each core type's copy of a tracepoint is opened on that type's CPUs alone. */
		if (is_first && check_repeat(plan, &event, err) < 0)
			return -1;
		append(plan, &event);
	}
	plan->events.items[leader].group_size = plan->events.count - leader;
	return 0;
}

/* The kernel keeps a group to one PMU, so a hybrid machine gets one for each core type. */
static int add_groups(struct plan *plan, const planned_events *found, const char *modifiers,
		      struct error *err)
{
	bool any_bound = false;

	if (!plan->needs_perf)
		plan->needs_perf = "a group";
	for (size_t i = 0; i < found->count; i++) {
		const struct pmu *pmu = binding_pmu(&found->items[i]);
		size_t first = 0;

		while (binding_pmu(&found->items[first]) != pmu)
			first++;
		if (!pmu || first != i)
			continue;
		if (add_group_on(plan, found, pmu, !any_bound, modifiers, err) < 0)
			return -1;
		any_bound = true;
	}
	return any_bound ? 0 : add_group_on(plan, found, NULL, true, modifiers, err);
}

/* Expands the members of "{MEMBERS}[:MODIFIERS]", and gives the rest in @modifiers. */
static int expand_group(struct plan *plan, char *text, planned_events *found,
			const char **modifiers, struct error *err)
{
	char *close = strchr(text, '}');

	if (!close || (close[1] && (close[1] != ':' || !are_modifiers(close + 2))))
		return error_usage(err,
				   "a group is {EVENT,EVENT...}, then : and any of " MODIFIERS);
	*close = '\0';
	*modifiers = close[1] ? close + 2 : "";
	for (char *members = text + 1; members;)
		if (expand(plan, next_item(&members), found, err) < 0)
			return -1;
	return 0;
}

/* Sets @has_tracepoint if the item has one, which then takes the filter. */
static int add_item(struct plan *plan, char *item, const char *filter, bool *has_tracepoint,
		    struct error *err)
{
	SCOPED(scoped_free) planned_events found = { 0 };
	const char *modifiers = NULL;

	if ((*item == '{' ? expand_group(plan, item, &found, &modifiers, err)
			  : expand(plan, item, &found, err)) < 0)
		return -1;
	for (size_t i = 0; i < found.count; i++) {
		if (found.items[i].tracepoint) {
			found.items[i].filter = filter;
			*has_tracepoint = true;
		}
	}
	return modifiers ? add_groups(plan, &found, modifiers, err)
			 : add_lone_events(plan, &found, err);
}

int syntax_add_request(struct plan *plan, const struct event_request *request, struct error *err)
{
	bool has_tracepoint = false;

	for (char *rest = arena_strdup(&plan->arena, request->text); rest;)
		if (add_item(plan, next_item(&rest), request->filter, &has_tracepoint, err) < 0)
			return -1;
	if (request->filter && !has_tracepoint)
		return error_usage(err, "--filter applies to tracepoints only");
	return 0;
}
