/*
 * Errors travel up as a message. Each layer prefixes what it alone knows, and the program prints
 * it once. The macros at the end give -1, so that `return error_set(...)` reads well.
 */
#pragma once

#include <stdbool.h>

#include "base/util.h"

struct error {
	char message[1024];
	bool is_final; /* a limit was passed, which is not damage that a reader may skip */
	bool is_usage; /* the user asked for something wrong */
};

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_final(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Tells whether an error that started zeroed has been given a message. */
static inline bool error_is_set(const struct error *err)
{
	return err->message[0];
}

static inline int error_result(void)
{
	return -1;
}

/* Marks the message that is there as one about wrong usage. */
static inline int error_as_usage(struct error *err)
{
	err->is_usage = true;
	return -1;
}

/* Only as macros do these show their -1 to the compiler and the static analyzer. */
#define error_set(err, ...) (error_format(err, __VA_ARGS__), error_result())
#define error_usage(err, ...) (error_format(err, __VA_ARGS__), error_as_usage(err))
/* Sets the message, followed by ": " and the text of errno. */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), error_result())
/* Puts the text and ": " before the message already there. */
#define error_prefix(err, ...) (error_format_prefix(err, __VA_ARGS__), error_result())
/* The input is past a limit, which the message names. */
#define error_limit(err, ...) (error_format_final(err, __VA_ARGS__), error_result())
