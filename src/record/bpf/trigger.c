#include "record/bpf/trigger.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/parse.h"

static const struct subject {
	const char *class;
	bool has_runtime, has_delay;
} subjects[] = {
	{ "irq", true, false },	       { "softirq", true, true }, { "workqueue", true, true },
	{ "vector", true, false },     { "nmi", true, false },	  { "tasklet", true, false },
	{ "timer", true, false },      { "hrtimer", true, true }, { "hcall", true, false },
	{ WAKEUP_CLASS, false, true },
};

static const struct subject *find_subject(const char *class, struct error *err)
{
	struct buffer known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++)
		if (!strcmp(subjects[i].class, class))
			return &subjects[i];
	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++)
		buffer_printf(&known, "%s%s", i ? ", " : "", subjects[i].class);
	error_format(err, "'%s' is not one of %s", class, buffer_text(&known));
	buffer_free(&known);
	return NULL;
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && text[length - 1] == ' ')
		text[--length] = '\0';
	return text + strspn(text, " ");
}

int trigger_parse(struct trigger *trigger, const char *text, struct error *err)
{
	char copy[2 * HANDLER_NAME_SIZE];

	*trigger = (struct trigger){ .text = text };
	if ((size_t)snprintf(copy, sizeof(copy), "%s", text) >= sizeof(copy))
		return error_set(err, "the limit is too long");

	/* From the right, since a name may hold any of these. */
	char *duration = strrchr(copy, '>');

	if (duration)
		*duration++ = '\0';

	char *measure = strrchr(copy, '.'), *name = copy;

	if (!duration || !measure)
		return error_set(err,
				 "'%s' is not CLASS[:NAME].MEASURE>DURATION, such as "
				 "'softirq.delay>2ms'; quote it, or the shell takes the >",
				 text);
	*measure++ = '\0';
	measure = trim(measure);
	duration = trim(duration);

	const struct subject *subject = find_subject(trim(strsep(&name, ":")), err);

	if (!subject)
		return -1;
	trigger->class = subject->class;
	if (name && (!*name || strlen(name) >= sizeof(trigger->name)))
		return error_set(err, "a name has 1 to %zu bytes", sizeof(trigger->name) - 1);
	snprintf(trigger->name, sizeof(trigger->name), "%s", name ? name : "");
	trigger->on_delay = !strcmp(measure, "delay") || !strcmp(measure, "latency");
	if (!trigger->on_delay && strcmp(measure, "runtime") != 0)
		return error_set(err, "'%s' is neither runtime nor delay", measure);
	if (trigger->on_delay ? !subject->has_delay : !subject->has_runtime)
		return error_set(err, "%s has no %s, only a %s", subject->class, measure,
				 trigger->on_delay ? "runtime" : "delay");
	if (!parse_duration(duration, &trigger->ns))
		return error_set(err, "'%s' is not a number with a unit of ns, us, ms or s",
				 duration);
	return 0;
}
