/*
 * How the kernel and trace-cmd's plugins print the events whose text is not plain key=value, or
 * whose fields the reports rely on.
 *
 * A pattern is text with holes. A hole is {FIELD:KIND}, or {KIND} straight after FIELD=, where
 * KIND is a letter of enum value_kind. More key=value pairs may follow what a pattern matches.
 */
#pragma once

#include "formats/text/substring.h"

#define MOST_PATTERNS 5

/* The patterns to try in turn, with NULL after the last; NULL if the event is not known. */
const char *const *patterns_of(struct substring event);
