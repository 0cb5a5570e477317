#include "formats/foreign.h"

#include <ctype.h>
#include <string.h>

/* The arguments are a string literal's bytes and their count. */
#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define UNPACK(what, command) what ", which is not read; unpack it first with " command

static const struct {
	size_t offset;
	const char *bytes;
	size_t size;
	const char *message;
} foreign_magics[] = {
	{ 0, MAGIC("PK\3\4"), UNPACK("a zip archive", "unzip") },
	{ 0, MAGIC("7z\xbc\xaf\x27\x1c"), UNPACK("a 7z archive", "7z x") },
	{ 0, MAGIC("Rar!\x1a\x07"), UNPACK("a rar archive", "unrar x") },
	{ 257, MAGIC("ustar\0"), UNPACK("a tar archive", "tar -xf") },
	{ 257, MAGIC("ustar  \0"), UNPACK("a tar archive", "tar -xf") },
	{ 0, MAGIC("\3757zXZ\0"), UNPACK("an xz file", "xz -d") },
	{ 0, MAGIC("\x5d\0\0"), UNPACK("an lzma file", "xz -d") },
	{ 4, MAGIC("1AY&SY"), UNPACK("a bzip2 file", "bzip2 -d") },
	{ 0, MAGIC("\x04\x22\x4d\x18"), UNPACK("an lz4 file", "lz4 -d") },
	{ 0, MAGIC("\x02\x21\x4c\x18"), UNPACK("an lz4 file", "lz4 -d") },
	/* These are CTF's streams and its metadata, in either byte order and as text. */
	{ 0, MAGIC("\xc1\x1f\xfc\xc1"), CTF_MESSAGE },
	{ 0, MAGIC("\xc1\xfc\x1f\xc1"), CTF_MESSAGE },
	{ 0, MAGIC("\x57\x1d\xd1\x75"), CTF_MESSAGE },
	{ 0, MAGIC("\x75\xd1\x1d\x57"), CTF_MESSAGE },
	{ 0, MAGIC("/* CTF "), CTF_MESSAGE },
};

/*
 * A Perfetto trace has no magic number. It is a list of packets, each of which is the byte 0x0a,
 * a length in groups of seven bits, and that many bytes. As 0x0a is also a newline, the file must
 * hold some byte that text does not.
 */
static bool is_perfetto(const uint8_t *head, size_t size)
{
	bool is_binary = false;

	for (uint64_t at = 0; at < size;) {
		uint64_t length = 0;

		if (head[at++] != '\n')
			return false;
		for (unsigned shift = 0; at < size && shift < 35; shift += 7) {
			length |= (uint64_t)(head[at] & 0x7f) << shift;
			if (head[at++] < 0x80)
				break;
		}
		at += length;
	}
	for (size_t i = 0; i < size; i++)
		is_binary |= head[i] < ' ' && !isspace(head[i]) && head[i] != '\033';
	return is_binary;
}

static bool is_json_with(const uint8_t *head, size_t size, const char *key)
{
	return size && (*head == '{' || *head == '[') && memmem(head, size, key, strlen(key));
}

int refuse_foreign_format(const uint8_t *head, size_t size, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign_magics); i++)
		if (size >= foreign_magics[i].offset + foreign_magics[i].size &&
		    !memcmp(head + foreign_magics[i].offset, foreign_magics[i].bytes,
			    foreign_magics[i].size))
			return error_set(err, "%s", foreign_magics[i].message);
	if (is_perfetto(head, size))
		return error_set(
			err, "a Perfetto trace, which is not read; "
			     "turn it into text with Perfetto's traceconv systrace FILE trace.txt");
	if (is_json_with(head, size, "\"traceEvents\"") || is_json_with(head, size, "\"ph\":") ||
	    is_json_with(head, size, "\"systemTraceEvents\""))
		return error_set(
			err, "a Chrome JSON trace, which is not read; use the recording that it "
			     "was made "
			     "from, or take out any kernel events with jq -r .systemTraceEvents");
	if (is_json_with(head, size, "\"linux-perf-json-version\""))
		return error_set(
			err,
			"JSON from perf data convert, which is not read; use the perf.data itself");
	return 0;
}
