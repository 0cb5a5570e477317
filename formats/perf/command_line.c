#include "formats/perf/command_line.h"

#include <fnmatch.h>
#include <string.h>

#include "base/util.h"

struct scan {
	const char *const *next, *const *end; /* the words that are still to be read */
	const char *letters_with_values;
	const char *events; /* of the latest -e, which a filter applies to */
	struct perf_request request;
};

static bool names_sched_switch(const char *events)
{
	for (; *events; events += strspn(events, ",{}")) {
		char pattern[64] = "";
		size_t length = strcspn(events, ",{}/");

		memcpy(pattern, events, MIN(length, sizeof(pattern) - 1));
		if (!fnmatch(pattern, "sched:sched_switch", 0) || !strcmp(pattern, "sched_switch"))
			return true;
		events += strcspn(events, ",{}");
	}
	return false;
}

/* The long options that matter. Those with no short form get a digit. */
static const struct {
	const char *name;
	char letter;
	bool has_value;
} long_options[] = {
	{ "all-cpus", 'a', false }, { "cpu", 'C', true },    { "pid", 'p', true },
	{ "tid", 't', true },	    { "uid", 'u', true },    { "cgroup", 'G', true },
	{ "event", 'e', true },	    { "filter", '1', true }, { "exclude-perf", '2', false },
};

static void take_option(struct scan *scan, char letter, const char *value)
{
	if (letter == 'e')
		scan->events = value;
	if (letter == 'C')
		scan->request.cpus = value;
	scan->request.wants_all |= letter == 'a' || letter == 'C';
	scan->request.wants_some |=
		strchr("ptuG", letter) || (letter == '1' && names_sched_switch(scan->events));
	scan->request.is_doubtful |= strchr("12", letter) && strstr(scan->events, "sched");
}

static const char *next_word(struct scan *scan)
{
	return scan->next < scan->end ? *scan->next++ : "";
}

static void take_short_options(struct scan *scan, const char *letters)
{
	for (; *letters; letters++) {
		if (strchr(scan->letters_with_values, *letters)) {
			take_option(scan, *letters, letters[1] ? letters + 1 : next_word(scan));
			return;
		}
		/* The rest of the word is the value of these, if they have one. */
		if (strchr("ISz", *letters))
			return;
		take_option(scan, *letters, "");
	}
}

/* The word after an unknown option is its value, or else the start of the traced command. */
static void skip_unknown_value(struct scan *scan)
{
	bool has_options = false;

	if (scan->next == scan->end || **scan->next == '-')
		return;
	for (const char *const *word = scan->next; word < scan->end; word++) {
		if (!strcmp(*word, "--") && scan->next + 1 < scan->end && *scan->next[1] == '-') {
			scan->next++;
			return;
		}
		has_options |= **word == '-';
	}
	scan->request.is_doubtful |= has_options;
}

static void take_long_option(struct scan *scan, const char *name)
{
	size_t length = strcspn(name, "=");

	for (size_t i = 0; i < ARRAY_SIZE(long_options); i++) {
		/* An option may be shortened, as long as it stays unambiguous. */
		if (strncmp(name, long_options[i].name, length) != 0)
			continue;
		take_option(scan, long_options[i].letter,
			    name[length]		? name + length + 1
			    : long_options[i].has_value ? next_word(scan)
							: "");
		return;
	}
	if (!name[length])
		skip_unknown_value(scan);
}

struct perf_request perf_request_read(const char *const *words, size_t count, const char *recorder)
{
	if (count < 2)
		return (struct perf_request){ .is_doubtful = true };

	struct scan scan = { .next = words + 1, .end = words + count, .events = "" };

	if (recorder && strstr(recorder, "kwork-record")) {
		scan.letters_with_values = "cCdeFkmopz";
		scan.request.wants_all = true;
	} else {
		scan.letters_with_values =
			strstr(words[0], "simpleperf") ? "cefjmopt" : "cCDeFGjkmoprtu";
		while (scan.next < scan.end && strncmp(*scan.next, "rec", 3) != 0)
			scan.next++;
		scan.request.is_doubtful = !*next_word(&scan);
	}
	for (const char *word; *(word = next_word(&scan)) == '-' && strcmp(word, "--") != 0;) {
		if (word[1] == '-')
			take_long_option(&scan, word + 2);
		else
			take_short_options(&scan, word + 1);
	}
	return scan.request;
}
