#include "analyze/options/budget.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "analyze/options/subjects.h"
#include "base/file.h"
#include "base/suggest.h"

#define LARGEST_BUDGET (1U << 20)
#define MOST_WORDS 7
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FORM "CLASS NAME runtime|delay STATISTIC < LIMIT, such as: softirq NET_RX delay p99 < 200us"

enum unit {
	DURATION,
	COUNT,
	RATE,
	PERCENTAGE
};

static const struct {
	const char *name;
	enum unit unit;
} statistics[] = {
	{ "max", DURATION }, { "mean", DURATION }, { "min", DURATION },	   { "total", DURATION },
	{ "count", COUNT },  { "rate", RATE },	   { "load", PERCENTAGE },
};

struct words {
	char *items[MOST_WORDS];
	size_t count;
};

/* What editors and web pages put in place of the plain signs. */
static void make_plain(char *line)
{
	static const char *const twins[][2] = {
		{ "\u00a0", " " },  { "\u202f", " " },	{ "\u00b5", "u" },
		{ "\u03bc", "u" },  { "\u2264", "<=" }, { "\u2265", ">=" },
		{ "\u201c", "\"" }, { "\u201d", "\"" }, { BYTE_ORDER_MARK, "" },
	};
	char *out = line;

	for (const char *in = line; *in;) {
		size_t i = 0;

		while (i < ARRAY_SIZE(twins) && strncmp(in, twins[i][0], strlen(twins[i][0])) != 0)
			i++;
		if (i == ARRAY_SIZE(twins)) {
			*out++ = *in++;
			continue;
		}
		in += strlen(twins[i][0]);
		out = mempcpy(out, twins[i][1], strlen(twins[i][1]));
	}
	*out = '\0';
}

/* The name, which is the second word, may hold signs of comparison. */
static size_t word_size(const char *at, bool may_be_name)
{
	size_t signs = strspn(at, "<>=!");

	if (may_be_name)
		return strcspn(at, " \t");
	return signs ? signs : strcspn(at, " \t<>=!#");
}

static int split(struct arena *arena, const char *at, struct words *words, struct error *err)
{
	while (*(at += strspn(at, " \t")) && *at != '#') {
		bool quoted = *at == '"';
		bool may_be_name = words->count == 1 && strcasecmp(words->items[0], "lost") != 0;
		size_t size = quoted ? strcspn(++at, "\"") : word_size(at, may_be_name);

		if (quoted && !at[size])
			return error_set(err, "a \" is not closed");
		if (words->count == MOST_WORDS)
			return error_set(err, "too many words. A limit is " FORM);
		if (!(words->items[words->count++] = arena_copy(arena, at, size)))
			return error_no_memory(err);
		at += size + quoted;
	}
	return 0;
}

static const char *lower_case(char *word)
{
	for (char *at = word; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return word;
}

/* Digits with at most one point, and then just @suffix. */
static bool parse_decimal(const char *text, const char *suffix, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end > text && end == text + strspn(text, "0123456789.") && !strcmp(end, suffix);
}

static int parse_subject(struct limit *limit, char **words, struct error *err)
{
	struct subject_class class = { PAIR_CLASS, .has_runtime = true };

	limit->class = lower_case(words[0]);
	limit->name = words[1];
	limit->metric = lower_case(words[2]);
	if (strcmp(limit->class, PAIR_CLASS) != 0 &&
	    subject_class_find(limit->class, &class, err) < 0)
		return -1;

	bool is_delay = !strcmp(limit->metric, "delay");

	if (!is_delay && strcmp(limit->metric, "runtime") != 0)
		return error_set(err,
				 "'%s' is neither runtime nor delay; a name with a space needs "
				 "double quotes",
				 limit->metric);
	if (!(is_delay ? class.has_delay : class.has_runtime))
		return error_set(err, "%s has no %s, only a %s", class.name, limit->metric,
				 is_delay ? "runtime" : "delay");
	return 0;
}

static int parse_statistic(struct limit *limit, char *word, enum unit *unit, struct error *err)
{
	struct suggestion suggestion = { .typed = lower_case(word) };
	double percent;

	limit->statistic = strcmp(word, "avg") != 0 ? word : "mean";
	if (word[0] == 'p' && parse_decimal(word + 1, "", &percent)) {
		limit->percent = word + 1;
		*unit = DURATION;
		return percent <= 100
			       ? 0
			       : error_set(err, "%s is above p100; write it as in p99.9", word);
	}
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++) {
		*unit = statistics[i].unit;
		if (!strcmp(limit->statistic, statistics[i].name))
			return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		suggestion_offer(&suggestion, statistics[i].name);
	suggestion_offer(&suggestion, "p99");
	suggestion_explain(&suggestion, "statistic", err);
	return -1;
}

static int parse_comparison(struct limit *limit, const char *word, struct error *err)
{
	static const char *const signs[] = { "<", "<=", "=", ">=", ">" };

	limit->comparison = strcmp(word, "==") != 0 ? word : "=";
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (!strcmp(limit->comparison, signs[i]))
			return 0;
	return error_set(err, "'%s' stands where one of <, <=, =, >= and > should", word);
}

static int parse_bound(struct limit *limit, const char *text, enum unit unit, struct error *err)
{
	static const char *const wanted[] = {
		[DURATION] = "a number with a unit of ns, us, ms or s, such as 1.5ms",
		[COUNT] = "a whole number, such as 1000",
		[RATE] = "a number a second, such as 5000/s",
		[PERCENTAGE] = "a percentage of one CPU, such as 2.5%",
	};
	int64_t ns = 0;
	bool valid;

	if (unit == DURATION) {
		valid = parse_duration(text, &ns);
		limit->bound = (double)ns;
	} else {
		const char *suffix = unit == RATE ? "/s" : unit == PERCENTAGE ? "%" : "";

		valid = parse_decimal(text, suffix, &limit->bound) &&
			(unit != COUNT || !strchr(text, '.'));
	}
	if (!valid)
		return error_set(err, "%s takes %s, not '%s'", limit->statistic, wanted[unit],
				 text);
	return 0;
}

static int parse_limit(struct arena *arena, struct limit *limit, struct words *words,
		       struct error *err)
{
	char **word = words->items;
	bool is_lost = !strcasecmp(word[0], "lost");
	size_t sign = is_lost ? 1 : 4;
	enum unit unit = COUNT;

	if (words->count < sign + 2 || words->count > sign + 3)
		return error_set(err, "a limit is %s", is_lost ? "such as: lost = 0" : FORM);
	limit->statistic = "lost";
	if (!is_lost && (parse_subject(limit, word, err) < 0 ||
			 parse_statistic(limit, word[3], &unit, err) < 0))
		return -1;

	/* A unit may stand apart from its number, but digits may not. */
	const char *apart = words->count == sign + 3 ? word[sign + 2] : "";
	char *bound = arena_printf(arena, "%s%s%s", word[sign + 1],
				   isdigit((unsigned char)*apart) ? " " : "", apart);

	if (!bound)
		return error_no_memory(err);
	if (parse_comparison(limit, word[sign], err) < 0 ||
	    parse_bound(limit, lower_case(bound), unit, err) < 0)
		return -1;

	const char *quote = !is_lost && strpbrk(limit->name, " \t") ? "\"" : "";

	limit->text = is_lost ? arena_printf(arena, "lost %s %s", limit->comparison, bound)
			      : arena_printf(arena, "%s %s%s%s %s %s %s %s", limit->class, quote,
					     limit->name, quote, limit->metric, limit->statistic,
					     limit->comparison, bound);
	return limit->text ? 0 : error_no_memory(err);
}

static int parse_line(struct budget *budget, char *line, unsigned number, struct error *err)
{
	struct words words = { 0 };
	struct limit *limit;

	make_plain(line);
	if (split(&budget->arena, line, &words, err) < 0)
		return -1;
	if (!words.count)
		return 0;
	if (!(limit = array_push(&budget->limits)))
		return error_no_memory(err);
	limit->line = number;
	return parse_limit(&budget->arena, limit, &words, err);
}

static int parse_lines(struct budget *budget, const char *text, struct error *err)
{
	for (unsigned number = 1; *text; number++) {
		size_t size = strcspn(text, "\r\n");
		char *line = arena_copy(&budget->arena, text, size);

		if (!line)
			return error_no_memory(err);
		if (parse_line(budget, line, number, err) < 0)
			return error_prefix(err, "line %u", number);
		text += size;
		text += *text == '\r';
		text += *text == '\n';
	}
	return budget->limits.count ? 0 : error_set(err, "it has no limits. A limit is " FORM);
}

int budget_read(struct budget *budget, const char *path, struct error *err)
{
	struct buffer contents = { 0 };
	int status = read_path(path, LARGEST_BUDGET, &contents, err);

	if (status == 0) {
		const char *text = buffer_text(&contents);

		status = strlen(text) < contents.size
				 ? error_set(err,
					     "not a budget, which is UTF-8 text and goes before "
					     "the trace. If it is UTF-16, save it as UTF-8")
				 : parse_lines(budget, text, err);
		if (status < 0)
			error_format_prefix(err, "%s", path);
	}
	buffer_free(&contents);
	return status;
}

void budget_free(struct budget *budget)
{
	free(budget->limits.items);
	arena_free(&budget->arena);
}
