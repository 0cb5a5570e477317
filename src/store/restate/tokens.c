#include "store/restate/tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_word_letter(char letter)
{
	return (unsigned char)letter >= 0x80 || (letter && strchr(SQL_WORD_LETTERS ".:@$", letter));
}

/* A doubled quote ends one token and starts another, which does no harm here. */
static size_t size_at(const char *at)
{
	size_t size = 0;

	if (strchr("'\"`[", *at)) {
		const char *end = strchr(at + 1, *at == '[' ? ']' : *at);

		return end ? (size_t)(end + 1 - at) : strlen(at);
	}
	while (is_word_letter(at[size]))
		size++;
	return size ?: strspn(at, "<>=!") ?: 1;
}

token_list tokens_of(const char *sql)
{
	token_list tokens = { 0 };

	for (size_t size; *(sql = sql_skip_comments(sql)); sql += size) {
		size = size_at(sql);
		*array_push(&tokens) = (struct token){ sql, size };
	}
	*array_push(&tokens) = (struct token){ sql, 0 };
	return tokens;
}

bool token_is(const struct token *token, const char *words)
{
	for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
		if (size == token->size && !sqlite3_strnicmp(token->text, words, (int)size))
			return true;
	return false;
}

bool token_is_word(const struct token *token)
{
	return is_word_letter(*token->text);
}

struct token token_last_part(const struct token *token)
{
	const char *dot = memrchr(token->text, '.', token->size);
	size_t skipped = dot ? (size_t)(dot + 1 - token->text) : 0;

	return (struct token){ token->text + skipped, token->size - skipped };
}

bool token_is_time(const struct token *token)
{
	struct token name = token_last_part(token);

	return token_is(&name, "ts") || (name.size > 3 && isalpha((unsigned char)*token->text) &&
					 !sqlite3_strnicmp(name.text + name.size - 3, "_ns", 3));
}

const struct token *token_after(const struct token *token)
{
	const char *opener = token_is(token, "CASE") ? "CASE" : "(";
	const char *closer = *opener == '(' ? ")" : "END";

	for (int depth = 0; token->size; token++) {
		depth += token_is(token, opener) - token_is(token, closer);
		if (depth <= 0)
			return token + 1;
	}
	return token;
}
