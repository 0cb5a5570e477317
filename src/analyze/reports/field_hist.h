/* hist --field shows the distribution of any integer field of an event. */
#pragma once

#include "analyze/options/invocation.h"

int run_field_hist(struct invocation *call, struct error *err);
