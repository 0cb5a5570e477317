/* The formats of convert that a query makes, and that other programs draw. */
#pragma once

#include "analyze/options/invocation.h"

int convert_to_perfetto(struct invocation *call, struct error *err);
int convert_to_folded(struct invocation *call, struct error *err);
