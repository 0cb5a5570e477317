#include "analyze/options/pair_option.h"

#include "analyze/options/subjects.h"
#include "store/read/pairs.h"

#define MOST_RULES 16

/* BEGIN,END[,KEY], where KEY is FIELD or BEGIN_FIELD=END_FIELD, several with + between. */
static bool parse_rule(char *text, struct pair_rule *rule)
{
	rule->begin = strsep(&text, ",");
	rule->end = strsep(&text, ",");
	if (!*rule->begin || !rule->end || !*rule->end)
		return false;
	for (; text && rule->key_count < MOST_KEY_FIELDS; rule->key_count++) {
		char *end = strsep(&text, "+,");
		const char *begin = strsep(&end, "=");

		rule->keys[rule->key_count].begin = begin;
		rule->keys[rule->key_count].end = end ? end : begin;
		if (!*begin || (end && !*end))
			return false;
	}
	return !text;
}

/* The parameter `pair` has every rule so far, one on each line. */
static int parse_rules(struct invocation *call, struct pair_rule *rules, size_t *count,
		       struct error *err)
{
	char *rest = arena_strdup(&call->arena, parameter_text(call, "pair"));

	if (!rest)
		return error_no_memory(err);
	for (*count = 0; rest; ++*count) {
		if (*count == MOST_RULES)
			return usage_error(err, "--pair may be given up to %d times", MOST_RULES);
		rules[*count] = (struct pair_rule){ .name_field = parameter_text(call, "pair_by") };
		if (!parse_rule(strsep(&rest, "\n"), &rules[*count]))
			return usage_error(err, "--pair takes BEGIN,END[,KEY], such as "
						"block_rq_issue,block_rq_complete,dev+sector");
		for (size_t i = 0; i < *count; i++)
			if (!strcmp(rules[i].begin, rules[*count].begin))
				return usage_error(err, "two pairs begin with %s, which names them",
						   rules[i].begin);
	}
	return 0;
}

static int parse_pair(struct invocation *call, const struct option_spec *option, const char *text,
		      struct error *err)
{
	const char *earlier = parameter_text(call, option->name);
	const char *all = earlier ? arena_printf(&call->arena, "%s\n%s", earlier, text) : text;
	struct pair_rule rules[MOST_RULES];
	size_t count;

	if (!all)
		return error_no_memory(err);
	if (parameter_set(call, option->name, text_cell(all), err) < 0)
		return -1;
	return parse_rules(call, rules, &count, err);
}

const struct option_spec pair_option = {
	"pair", 0, "BEGIN,END[,KEY]", parse_pair,
	"runs from one tracepoint to another in the same task, or with the same KEY: a field, "
	"cpu, BEGIN_FIELD=END_FIELD, or several with + between"
};
const struct option_spec pair_by_option = { "pair-by", 0, "FIELD", NULL,
					    "keep pairs apart by this field of BEGIN" };

int pair_option_prepare(struct session *session, struct error *err)
{
	struct invocation *call = session->call;
	struct pair_rule rules[MOST_RULES];
	size_t count;

	if (!parameter_text(call, "pair"))
		return parameter_find(call, "pair_by") ? usage_error(err, "--pair-by needs --pair")
						       : 0;
	if (parse_rules(call, rules, &count, err) != 0 || subjects_add(call, PAIR_CLASS, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (!pairs_need(&session->needs, &rules[i]))
			return error_no_memory(err);
	return 0;
}

int pair_option_apply(struct session *session, struct error *err)
{
	struct invocation *call = session->call;
	struct pair_rule rules[MOST_RULES];

	if (!parameter_text(call, "pair"))
		return 0;

	struct pair_request request = {
		.rules = rules,
		.selection = call->selection,
		.wants_facts = needs_table(&session->needs, "run_facts"),
		.keeps_others = strcmp(parameter_text(call, "kwork"), "[\"" PAIR_CLASS "\"]") != 0,
	};

	if (parse_rules(call, rules, &request.rule_count, err) != 0)
		return -1;
	if (pairs_add(session->db, &request, err) < 0)
		return error_prefix(err, "%s: --pair", session->input.name);
	return 0;
}
