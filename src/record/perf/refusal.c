#include "record/perf/refusal.h"

#include <errno.h>

#include "record/host/privilege.h"

static int explain_permission(const struct planned_event *event, struct error *err)
{
	if (!privilege_allows_perf())
		return privilege_explain_perf(err);
	if (event->tracepoint)
		return error_set(err,
				 "the kernel does not let perf sample %s: leave it out, or give "
				 "--backend ftrace",
				 event->name);
	return error_set(
		err,
		"no permission to record perf events, even with the capabilities: leave the user "
		"namespace, or let seccomp and the security module allow perf_event_open");
}

int explain_refusal(const struct event_set *set, struct error *err)
{
	const struct planned_event *event = set->refused->planned;

	switch (set->refusal) {
	case EACCES:
	case EPERM:
		return explain_permission(event, err);
	case ENOSYS:
		return error_set(err, "this kernel has no perf events: build it with "
				      "CONFIG_PERF_EVENTS, or give --backend ftrace");
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return error_set(err,
				 "this machine cannot count %s, as in many virtual machines: "
				 "--list shows what it can, such as cpu-clock",
				 event->name);
	case EMFILE:
		return error_set(err,
				 "too many open files for %s: raise ulimit -Hn, or record less "
				 "with -k or -C",
				 event->name);
	case EBUSY:
		return error_set(err, "another program holds the PMU of %s: stop it first",
				 event->name);
	default:
		break;
	}

	const char *cure = "check its terms and modifiers";

	if (strncmp(set->recording->options->clock, "mono", 4) != 0)
		cure = "PMU events need --clock mono or mono_raw";
	else if (event->attr.precise_ip)
		cure = "try without the modifier p";
	else if (!event->group_size)
		cure = "its group may need more counters than the PMU has, or span two PMUs";
	return error_set(err, "the kernel refuses %s (%s): %s", event->name, strerror(set->refusal),
			 cure);
}
