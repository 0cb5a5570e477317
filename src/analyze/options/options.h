/* The parsers of options' values, and the options that several commands share. */
#pragma once

#include "analyze/options/invocation.h"
#include "cli/options.h"

#define MOST_SHARED_OPTIONS 32

/* This makes an option that one command alone has, for its table. */
#define OPTION(...) (&(const struct option_spec){ __VA_ARGS__ })

typedef int option_parser(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err);

/* Takes an integer, 0 or more. */
option_parser parse_count_option;
/* Both give nanoseconds, above 0: from seconds, and from a number with a unit. */
option_parser parse_seconds_option;
option_parser parse_duration_option;
/* Adds numbers between commas to a JSON array. */
option_parser parse_ids_option;
/* Makes a JSON array of small numbers and ranges, such as 0,120-129. */
option_parser parse_ranges_option;
/* Takes a number or a duration if the text is one, and else the text. */
option_parser parse_literal_option;
/* Takes one of the words in value_name, which `|` separates. */
option_parser parse_choice_option;
/* Adds classes of kernel work to the JSON array in the parameter `kwork`. */
option_parser parse_classes_option;
/* The same for a report that counts every class anyway, and takes -k only as perf does. */
option_parser parse_unused_classes_option;
option_parser parse_name_option;
option_parser parse_input_option;

extern const struct option_spec class_option, name_option, pid_option, tid_option, output_option;
extern const struct option_spec raise_option, event_option;

/* Tells whether the program gives @name a meaning, so that a report may not declare it. */
bool option_name_is_reserved(const char *name);
/* Tells whether its value is the path of something to be read, as --help shows with FILE or PATH.
 */
bool option_names_input(const struct option_spec *option);
/* Tells whether @command itself declares @name. That then replaces a shared option of the name. */
bool has_own_option(const struct command *command, const char *name);
/* Gives the options of @command one by one, its own first, and then NULL. *@at starts at 0. */
const struct option_spec *next_option(const struct command *command, size_t *at);

static inline struct option_form option_form_of(const struct option_spec *option)
{
	return (struct option_form){ option->name, option->letter, option->value_name,
				     option->help };
}
