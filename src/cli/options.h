/* Scans a command line, and describes options in --help, for both programs. */
#pragma once

#include <getopt.h>

#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "output/sink.h"

struct option_form {
	const char *name;
	char letter;		/* 0 if the option has none */
	const char *value_name; /* NULL for a flag */
	const char *help;
};

enum scan_result {
	SCAN_END,
	SCAN_OPTION,
	SCAN_OPERAND,
	SCAN_UNKNOWN, /* An error is set, and the scan may go on. */
};

/* Set argc and argv, and leave the rest zero. It uses getopt, so only one may scan at a time. */
struct option_scanner {
	int argc;
	char **argv;

	/* These tell of the latest result. */
	int id;		   /* The option's id is the one given to scanner_add(). */
	const char *text;  /* the option's value, the operand, or an unknown long option */
	char letter;	   /* the letter that was typed, known or not; or 0 */
	int position;	   /* An operand is argv[position]. */
	bool after_dashes; /* A `--` has ended the options. */

	ARRAY(struct option) options;
	struct buffer letters;
	int id_of_letter[128];
};

/* Call it before scanning. A name or a letter that is taken keeps its first meaning. */
void scanner_add(struct option_scanner *scanner, const struct option_form *form, int id);
/* Gives a scan_result in the order of the words, or -1 if a value is missing or not wanted. */
int scanner_next(struct option_scanner *scanner, struct error *err);
void scanner_free(struct option_scanner *scanner);

/* Writes the option's lines of --help. @more, which may be NULL, follows its help after a colon. */
void option_put_help(struct sink *sink, const struct option_form *form, const char *more);
