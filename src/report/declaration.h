/*
 * What a report's file says about the report as a command, which is needed before any option has
 * been parsed. docs/queries.md describes the directives.
 */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

struct declared_option {
	const char *name;
	bool is_standard; /* It comes from `takes`, so only its name and perhaps its help are set.
			   */
	char letter;
	const char *value_name, *type, *help;
};

/* A string that the file does not give is NULL. */
struct declaration {
	const char *summary, *example, *driver, *order;
	const char *live;      /* These are the classes to record, and perhaps one more event. */
	const char *sort_keys; /* They are listed as the help shows them. */
	bool has_needs;
	ARRAY(struct declared_option) options;
};

/* Fills the zeroed @declaration with strings in @arena. The caller frees options.items. */
int declaration_read(struct declaration *declaration, const char *text, struct arena *arena,
		     struct error *err);
/* Tells whether the directive of this @word is one that only declaration_read() acts on. */
bool declaration_owns(const char *word);
