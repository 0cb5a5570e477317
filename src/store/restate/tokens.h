/* Splits a statement that SQLite has accepted into its words and signs, without the comments. */
#pragma once

#include "base/containers/array.h"
#include "store/sql.h"

/* A name with dots in it, such as `k.start_ns`, is one token. */
struct token {
	const char *text;
	size_t size;
};

typedef ARRAY(struct token) token_list;

/* The list ends with a token of size 0. The caller frees its items. */
token_list tokens_of(const char *sql);
/* Whether @token is one of @words, which have spaces between them. Case is ignored. */
bool token_is(const struct token *token, const char *words);
/* Whether it is a name, a keyword, a number or a named parameter. */
bool token_is_word(const struct token *token);
/* Gives the part of a name after its last dot. */
struct token token_last_part(const struct token *token);
/* Whether it is named as a column of time is: `ts`, or with _ns at its end. */
bool token_is_time(const struct token *token);
/* Gives the next token, or the one after the whole of what a bracket or a CASE at @token opens. */
const struct token *token_after(const struct token *token);
