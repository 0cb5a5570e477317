/* Writes src/html/page/index.html around the data, with its style and scripts put inside it. */
#pragma once

#include "output/sink.h"

/* These write what comes before the members of the data's object, and what comes after them. */
void page_put_head(struct sink *sink);
void page_put_foot(struct sink *sink);
