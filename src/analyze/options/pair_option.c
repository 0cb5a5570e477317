#include "analyze/options/pair_option.h"

#define MOST_RULES 16

/* A key is FIELD or BEGIN_FIELD=END_FIELD, or several of those. Commas become the usual +. */
static bool is_key(char *key)
{
	size_t count = 0;

	for (char *part = key; count++ < MOST_KEY_FIELDS; *part++ = '+') {
		size_t size = strcspn(part, "+,");

		if (!size || part[0] == '=' || part[size - 1] == '=')
			return false;
		if (!*(part += size))
			return true;
	}
	return false;
}

/* @text is BEGIN,END[,KEY]. */
static bool parse_rule(char *text, struct span_rule *rule)
{
	rule->begin = strsep(&text, ",");
	rule->end = strsep(&text, ",");
	rule->key = text;
	rule->scope = text ? SCOPE_GLOBAL : SCOPE_TASK;
	rule->name = strchr(rule->begin, ':') ? strchr(rule->begin, ':') + 1 : rule->begin;
	return *rule->begin && rule->end && *rule->end && (!text || is_key(text));
}

/* The parameter `pair` has every rule so far, one on each line. */
int pair_option_class(struct invocation *call, const struct work_class **class, struct error *err)
{
	*class = NULL;
	if (!parameter_text(call, "pair"))
		return parameter_find(call, "pair_by") ? error_usage(err, "--pair-by needs --pair")
						       : 0;

	char *rest = arena_strdup(&call->arena, parameter_text(call, "pair"));
	struct span_rule *rules = arena_alloc(&call->arena, MOST_RULES * sizeof(*rules));
	struct work_class *pair = arena_alloc(&call->arena, sizeof(*pair));

	*pair = *class_find(PAIR_CLASS);
	pair->rules = rules;
	for (struct span_rule *rule = rules; rest; rule++, pair->rule_count++) {
		if (pair->rule_count == MOST_RULES)
			return error_usage(err, "--pair may be given up to %d times", MOST_RULES);
		rule->name_field = parameter_text(call, "pair_by");
		if (!parse_rule(strsep(&rest, "\n"), rule))
			return error_usage(err, "--pair takes BEGIN,END[,KEY], such as "
						"block_rq_issue,block_rq_complete,dev+sector");
		FOR_EACH_RULE(earlier, pair)
			if (!strcmp(earlier->begin, rule->begin))
				return error_usage(err, "two pairs begin with %s, which names them",
						   rule->begin);
	}
	*class = pair;
	return 0;
}

static int parse_pair(struct invocation *call, const struct option_spec *option, const char *text,
		      struct error *err)
{
	const char *earlier = parameter_text(call, option->name);
	const char *all = earlier ? arena_printf(&call->arena, "%s\n%s", earlier, text) : text;
	const struct work_class *class;

	parameter_set(call, option->name, text_cell(all));
	return pair_option_class(call, &class, err);
}

const struct option_spec pair_option = {
	"pair", 0, "BEGIN,END[,KEY]", parse_pair,
	"spans from one tracepoint to another in the same task, or with the same KEY: a field, "
	"cpu, BEGIN_FIELD=END_FIELD, or several with + between"
};
const struct option_spec pair_by_option = { "pair-by", 0, "FIELD", NULL,
					    "keep pairs apart by this field of BEGIN" };
