#include "catalog/limit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "base/suggest.h"

#define MOST_WORDS 16
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

enum unit {
	DURATION,
	COUNT,
	RATE,
	PERCENTAGE
};

/* Any percentile will do. The last row is there to be suggested. */
static const struct {
	const char *name;
	enum unit unit;
} statistics[] = {
	{ "max", DURATION }, { "mean", DURATION }, { "min", DURATION },	   { "total", DURATION },
	{ "count", COUNT },  { "rate", RATE },	   { "load", PERCENTAGE }, { "p99", DURATION },
};

const char *const task_metrics[] = { "sleep", "blocked", "interruption", NULL };

bool is_task_metric(const char *metric)
{
	for (const char *const *each = task_metrics; *each; each++)
		if (!strcmp(*each, metric))
			return true;
	return false;
}

struct words {
	char *items[MOST_WORDS];
	size_t count;
};

/* Puts back the plain signs that editors and web pages replace. */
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
		return strcspn(at, BLANKS);
	return signs ? signs : strcspn(at, " \t<>=!#");
}

static int split(struct arena *arena, char *at, struct words *words, struct error *err)
{
	while (*(at += strspn(at, BLANKS)) && *at != '#') {
		bool quoted = *at == '"';
		bool may_be_name = words->count == 1 && strcasecmp(words->items[0], "lost") != 0;
		size_t size = quoted ? strcspn(++at, "\"") : word_size(at, may_be_name);

		if (quoted && !at[size])
			return error_set(err, "a \" is not closed");
		if (words->count == MOST_WORDS)
			return error_set(err, "too many words. A limit is " LIMIT_FORM);
		words->items[words->count++] = arena_copy(arena, at, size);
		at += size + quoted;
	}
	return 0;
}

static char *trim(char *text)
{
	size_t size = strlen(text);

	while (size && strchr(BLANKS, text[size - 1]))
		text[--size] = '\0';
	return text + strspn(text, BLANKS);
}

static bool has_inner_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strcasestr(at, word)); at++)
		if (at > text && isblank((unsigned char)at[-1]) &&
		    isblank((unsigned char)at[strlen(word)]))
			return true;
	return false;
}

/* Only the short spelling has a sign after the class, and its measure after a dot. */
static bool is_short(const char *line)
{
	const char *end = line + strcspn(line, BLANKS ":.<>=!");
	const char *next = end + strspn(end, BLANKS);

	if (!strncasecmp(line, "lost", strlen("lost")))
		return false;
	if (next == end)
		return *end;
	/* A name in the long spelling may start with a dot, as ppc64's functions do. */
	for (const char *const *metric = task_metrics; *metric; metric++)
		if (has_inner_word(next, *metric))
			return false;
	return !has_inner_word(next, "runtime") && !has_inner_word(next, "delay") &&
	       !has_inner_word(next, "latency") && *next && strchr(":.", *next);
}

/* Turns CLASS[:NAME].MEASURE>DURATION into the words of the long spelling. */
static int split_short(struct arena *arena, char *line, struct words *words, struct error *err)
{
	const char *typed = arena_strdup(arena, line);
	char *comment = strstr(line, " #"), *name = line;

	if (comment && memchr(line, '>', (size_t)(comment - line)))
		*comment = '\0';

	/* These are sought from the right, since a name may hold any of them. */
	char *bound = strrchr(line, '>');

	if (bound)
		*bound++ = '\0';

	char *measure = strrchr(line, '.');

	if (!bound || !measure)
		return error_set(err,
				 "'%s' is not CLASS[:NAME].MEASURE>DURATION, such as "
				 "'softirq.delay>2ms'; quote it, or the shell takes the >",
				 typed);
	*measure++ = '\0';

	const char *class = trim(strsep(&name, ":"));
	const char *parts[] = { class,	    name ? name : ANY_NAME, trim(measure), "max", "<=",
				trim(bound) };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		words->items[words->count++] = arena_strdup(arena, parts[i]);
	return 0;
}

static const char *lower_case(char *word)
{
	for (char *at = word; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return word;
}

/* Takes digits with at most one point, and then just @suffix. */
static bool parse_decimal(const char *text, const char *suffix, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end > text && end == text + strspn(text, "0123456789.") && !strcmp(end, suffix);
}

static int parse_subject(struct class_limit *limit, char **words, enum class_use use,
			 struct error *err)
{
	const struct work_class *class = class_parse(words[0], use, err);

	if (!class)
		return -1;
	limit->class = class->name;
	limit->name = words[1];
	limit->metric = strcmp(lower_case(words[2]), "latency") != 0 ? words[2] : "delay";

	bool is_delay = !strcmp(limit->metric, "delay");

	if (is_task_metric(limit->metric) && use != USE_MEASURES)
		return error_set(err, "%s is a metric for budgets; this takes runtime or delay",
				 limit->metric);
	if (is_task_metric(limit->metric))
		return class->kind == KIND_TASK
			       ? 0
			       : error_set(err, "only the class task has %s", limit->metric);
	if (!is_delay && strcmp(limit->metric, "runtime") != 0)
		return error_set(err, "'%s' is neither runtime nor delay%s%s", limit->metric,
				 class->kind == KIND_TASK && use == USE_MEASURES
					 ? ", nor sleep, blocked or interruption"
					 : "",
				 limit->is_short ? ""
						 : "; a name with a space needs double quotes");
	if (!(is_delay ? class_has_delay(class) : class_has_runtime(class)))
		return error_set(err, "%s has no %s, only a %s", class->name, limit->metric,
				 is_delay ? "runtime" : "delay");
	return 0;
}

static int parse_statistic(struct class_limit *limit, char *word, enum unit *unit,
			   struct error *err)
{
	double percent;

	limit->statistic = strcmp(lower_case(word), "avg") != 0 ? word : "mean";
	if (word[0] == 'p' && parse_decimal(word + 1, "", &percent)) {
		limit->percent = word + 1;
		*unit = DURATION;
		return percent <= 100
			       ? 0
			       : error_set(err, "%s is above p100; write it as in p99.9", word);
	}

	int row = SUGGEST_ROW(statistics, limit->statistic, "statistic", err);

	if (row < 0)
		return -1;
	*unit = statistics[row].unit;
	return 0;
}

static int parse_comparison(struct class_limit *limit, const char *word, struct error *err)
{
	static const char *const signs[] = { "<", "<=", "=", ">=", ">" };

	limit->comparison = strcmp(word, "==") != 0 ? word : "=";
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (!strcmp(limit->comparison, signs[i]))
			return 0;
	return error_set(err, "'%s' stands where one of <, <=, =, >= and > should", word);
}

static int parse_bound(struct class_limit *limit, const char *text, enum unit unit,
		       struct error *err)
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
		return error_set(err, "%s takes %s, not '%s'",
				 limit->is_short ? limit->metric : limit->statistic, wanted[unit],
				 text);
	return 0;
}

static bool is_tid_list(struct arena *arena, const char *text)
{
	int64_t tid;

	for (char *rest = arena_strdup(arena, text); rest;)
		if (!parse_integer(strsep(&rest, ","), &tid) || tid < 0)
			return false;
	return true;
}

/*
 * Takes `@key=LIST` out of the words from @first on. The key may have @ending after it and `on`
 * before it, and the = may be a colon, a space or nothing.
 */
static int take_scope(struct words *words, size_t first, const char *key, const char *ending,
		      const char **list, struct error *err)
{
	char **word = words->items;

	for (size_t at = first; at < words->count; at++) {
		if (strncasecmp(word[at], key, strlen(key)) != 0)
			continue;

		const char *value = word[at] + strlen(key);
		size_t start = at - (at > first && !strcasecmp(word[at - 1], "on")), end = at + 1;

		if (*list)
			return error_set(err, "it has %s= twice", key);
		value += strncasecmp(value, ending, strlen(ending)) ? 0 : strlen(ending);
		value += *value == ':';
		while ((!*value || !strcmp(value, "=")) && end < words->count)
			value = word[end++];
		*list = value;
		memmove(word + start, word + end, (words->count - end) * sizeof(*word));
		words->count -= end - start;
		at = start - 1;
	}
	return 0;
}

static int parse_scope(struct arena *arena, struct class_limit *limit, struct words *words,
		       bool is_lost, struct error *err)
{
	size_t after_name = is_lost ? 1 : 2;
	struct cpu_list cpus;

	if (take_scope(words, after_name, "cpu", "s", &limit->cpus, err) < 0 ||
	    take_scope(words, after_name, "tid", "s", &limit->tids, err) < 0 ||
	    take_scope(words, after_name, "dev", "ice", &limit->device, err) < 0)
		return -1;
	if (limit->cpus && !parse_cpu_list(limit->cpus, &cpus))
		return error_set(err, "cpu= takes a list with no spaces, such as 0,2-5, not '%s'",
				 limit->cpus);
	if (limit->tids && !is_tid_list(arena, limit->tids))
		return error_set(err, "tid= takes a list with no spaces, such as 751,752, not '%s'",
				 limit->tids);
	if (limit->tids && is_lost)
		return error_set(err,
				 "lost takes no tid=, since nobody knows whose events were lost");
	return 0;
}

static int parse_words(struct arena *arena, struct class_limit *limit, struct words *words,
		       enum class_use use, struct error *err)
{
	char **word = words->items;
	bool is_lost = words->count && !strcasecmp(word[0], "lost");
	size_t sign = is_lost ? 1 : 4;
	enum unit unit = COUNT;

	if (!limit->is_short && parse_scope(arena, limit, words, is_lost, err) < 0)
		return -1;
	if (words->count < sign + 2 || words->count > sign + 3)
		return error_set(err, "a limit is %s", is_lost ? "such as: lost = 0" : LIMIT_FORM);
	limit->statistic = "lost";
	if (!is_lost && (parse_subject(limit, word, use, err) < 0 ||
			 parse_statistic(limit, word[3], &unit, err) < 0))
		return -1;
	if (limit->device && (is_lost || strcmp(limit->class, "block") != 0))
		return error_set(err, "only a limit on the class block takes dev=");

	/* A unit may stand apart from its number, but digits may not. */
	const char *apart = words->count == sign + 3 ? word[sign + 2] : "";
	char *bound = arena_printf(arena, "%s%s%s", word[sign + 1],
				   isdigit((unsigned char)*apart) ? " " : "", apart);

	if (parse_comparison(limit, word[sign], err) < 0 ||
	    parse_bound(limit, lower_case(bound), unit, err) < 0)
		return -1;

	const char *quote = !is_lost && strpbrk(limit->name, BLANKS) ? "\"" : "";

	limit->text = is_lost ? arena_printf(arena, "lost %s %s", limit->comparison, bound)
			      : arena_printf(arena, "%s %s%s%s %s %s %s %s", limit->class, quote,
					     limit->name, quote, limit->metric, limit->statistic,
					     limit->comparison, bound);
	if (limit->cpus)
		limit->text = arena_printf(arena, "%s cpu=%s", limit->text, limit->cpus);
	if (limit->tids)
		limit->text = arena_printf(arena, "%s tid=%s", limit->text, limit->tids);
	if (limit->device)
		limit->text = arena_printf(arena, "%s dev=%s", limit->text, limit->device);
	return 0;
}

int limit_parse(struct class_limit *limit, const char *line, enum class_use use,
		struct arena *arena, struct error *err)
{
	char *copy = arena_strdup(arena, line);
	struct words words = { 0 };

	make_plain(copy);
	copy = trim(copy);
	if (!*copy || *copy == '#')
		return 0;
	*limit = (struct class_limit){ .is_short = is_short(copy) };
	if ((limit->is_short ? split_short : split)(arena, copy, &words, err) < 0)
		return -1;
	return parse_words(arena, limit, &words, use, err) < 0 ? -1 : 1;
}
