/* --pair and --pair-by, which make a class of the user's own. */
#pragma once

#include "analyze/io/session.h"
#include "analyze/options/options.h"

extern const struct option_spec pair_option, pair_by_option;

/* Before and after the input is opened. Both do nothing without --pair. */
int pair_option_prepare(struct session *session, struct error *err);
int pair_option_apply(struct session *session, struct error *err);
