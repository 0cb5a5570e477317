/* Which bytes of the kernel's pages the ftrace back end clears. */
#include "formats/tracedat/write_page.h"
#include "record/ftrace/padding.h"
#include "tests/unit.h"

/* Bytes 12 to 15 are a hole, the fields end at 40, and the last one places its text after them. */
#define FIELDS                                                                                     \
	"\tfield:dev_t dev;\toffset:8;\tsize:4;\tsigned:0;\n"                                      \
	"\tfield:sector_t sector;\toffset:16;\tsize:8;\tsigned:0;\n"                               \
	"\tfield:char rwbs[4];\toffset:24;\tsize:4;\tsigned:1;\n"                                  \
	"\tfield:unsigned char key[8];\toffset:28;\tsize:8;\tsigned:0;\n"                          \
	"\tfield:__data_loc char[] cmd;\toffset:36;\tsize:4;\tsigned:1;\n"
#define LOCATION_OFFSET 36
#define EVENT_SIZE 48

enum {
	OF_A_CLASS = 1,
	OF_NO_CLASS,
	OPEN_ENDED,
	WITHOUT_FORMAT = 900,
};

static const struct trace_abi abi = { .big_endian = HOST_BIG_ENDIAN,
				      .long_size = 8,
				      .page_size = 4096 };

static void add_format(struct tracing_metadata *meta, const char *name, int id, const char *fields)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	buffer_printf(&text, "name: %s\nID: %d\nformat:\n%s\n%s\nprint fmt: \"\"\n", name, id,
		      tracing_common_fields, fields);
	tracing_add_format(meta, "block", text.data, text.size);
}

/* In @bytes a dot is a zero. The id and the location take the place of the question marks. */
static struct buffer page_of(uint16_t id, uint32_t text_size, const char *bytes)
{
	struct page_builder builder = { .abi = abi, .pages = abi_buffer(&abi) };
	uint32_t location = text_size << 16 | (LOCATION_OFFSET + 4);
	uint8_t payload[EVENT_SIZE];
	size_t size = strlen(bytes);
	struct error err;

	for (size_t i = 0; i < size; i++)
		payload[i] = bytes[i] == '.' ? 0 : (uint8_t)bytes[i];
	memcpy(payload, &id, sizeof(id));
	memcpy(payload + LOCATION_OFFSET, &location, sizeof(location));
	for (uint64_t time = 1; time <= 2; time++)
		assert_int_equal(page_builder_add(&builder, time, payload, size, &err), 0);
	page_builder_close(&builder);
	return builder.pages;
}

static void expect_cleared(uint16_t id, uint32_t text_size, const char *before, const char *after)
{
	SCOPED(tracing_metadata_free) struct tracing_metadata meta = { .abi = abi };
	SCOPED(padding_free) struct padding padding = { 0 };
	SCOPED(buffer_free) struct buffer page = page_of(id, text_size, before);
	SCOPED(buffer_free) struct buffer wanted = page_of(id, text_size, after);

	add_format(&meta, "block_rq_issue", OF_A_CLASS, FIELDS);
	add_format(&meta, "block_other", OF_NO_CLASS, FIELDS);
	add_format(&meta, "block_rq_complete", OPEN_ENDED,
		   FIELDS "\tfield:char rest[];\toffset:40;\tsize:0;\tsigned:1;\n");
	padding_learn(&padding, &meta);
	padding_clear(&padding, &page, &abi);
	assert_memory_equal(page.data, wanted.data, wanted.size);
}

static const char stale[] = "??commondev_####sector__W.##key.key_????ab.#####";

static void only_stale_bytes_are_cleared(void **state)
{
	(void)state;
	expect_cleared(OF_A_CLASS, 3, stale, "??commondev_....sector__W...key.key_????ab......");
	expect_cleared(OF_A_CLASS, 8, "??commondev_####sector__FWSMkey.key_????abcdefg.",
		       "??commondev_....sector__FWSMkey.key_????abcdefg.");
	expect_cleared(OF_A_CLASS, 9000, stale, "??commondev_....sector__W...key.key_????ab.#####");
}

static void what_is_not_understood_stays(void **state)
{
	(void)state;
	expect_cleared(OF_NO_CLASS, 3, stale, stale);
	expect_cleared(OPEN_ENDED, 3, stale, stale);
	expect_cleared(WITHOUT_FORMAT, 3, stale, stale);
	expect_cleared(OF_A_CLASS, 3, "??commondev_####sector__", "??commondev_####sector__");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_stale_bytes_are_cleared),
		cmocka_unit_test(what_is_not_understood_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
