/* The traces of --attach. Each has a session of its own, which the first one's SQL can read. */
#pragma once

#include "analyze/io/session.h"

extern const struct option_spec attach_option;

/* Opens them with what the SQL in @text may need, before @first is opened. It will close them. */
int attachments_open(struct session *first, const char *text, struct error *err);
/* Gives the connection of @first a schema for each. */
int attachments_mirror(const struct session *first, struct error *err);
