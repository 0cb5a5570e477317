#include "formats/unwrap.h"

#include "formats/compressed.h"
#include "formats/journal/unwrap.h"
#include "formats/summary/summary.h"
#include "formats/text/utf16.h"

static bool is_journal_of_trace(const uint8_t *head, size_t size)
{
	return journal_probe(head, size) && !summary_probe(head, size);
}

static const struct wrapper wrappers[] = {
	{ "gzip", gzip_probe, gzip_unwrap },
	{ "zstd", zstd_probe, zstd_unwrap },
	{ "atrace -z", atrace_probe, atrace_unwrap },
	{ "UTF-16", utf16_probe, utf16_unwrap },
	{ "journal", is_journal_of_trace, journal_unwrap },
};

const struct wrapper *wrapper_find(const uint8_t *head, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++)
		if (wrappers[i].probe(head, size))
			return &wrappers[i];
	return NULL;
}
