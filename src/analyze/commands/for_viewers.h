/* These formats of convert are made by a query, and drawn by other programs. */
#pragma once

#include "analyze/options/invocation.h"

int convert_to_pftrace(struct invocation *call, struct error *err);
int convert_to_perfetto(struct invocation *call, struct error *err);
int convert_to_folded(struct invocation *call, struct error *err);
