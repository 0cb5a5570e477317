/* Parsers for options' values, and the options that several commands share. */
#pragma once

#include "analyze/options/invocation.h"

/* An option that one command alone has, for its table. */
#define OPTION(...) (&(const struct option_spec){ __VA_ARGS__ })

typedef int option_parser(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err);

/* An integer, 0 or more. */
option_parser parse_count_option;
/* Both give nanoseconds, above 0: from seconds, and from a number with a unit. */
option_parser parse_seconds_option;
option_parser parse_duration_option;
/* Numbers between commas, as a JSON array for json_each(). */
option_parser parse_ids_option;
/* One of the words in value_name, which `|` separates. */
option_parser parse_choice_option;
/* Classes of kernel work, as a JSON array in the parameter `kwork`. */
option_parser parse_classes_option;
option_parser parse_input_option;

extern const struct option_spec class_option, name_option, pid_option, tid_option, output_option;
extern const struct option_spec raise_option;

/* The options of @command one by one, its own first; NULL after the last. @at starts at 0. */
const struct option_spec *next_option(const struct command *command, size_t *at);
