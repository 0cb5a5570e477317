/*
 * A task's name may hold anything, but the columns after it are regular. So a line is read
 * backwards from the colon that ends its time.
 */
#include "formats/text/head.h"

#include "event/event.h"
#include "formats/text/numbers.h"

#define LONGEST_COMM 15
#define LONGEST_FLAGS 9
/* Each colon is tried as the end of the head, so a bound keeps a long line from taking for ever. */
#define LONGEST_HEAD 512

/* Takes the last word off @text. */
static struct substring pop_word(struct substring *text)
{
	while (text->end > text->start && is_blank(text->end[-1]))
		text->end--;

	struct substring word = { text->end, text->end };

	while (word.start > text->start && !is_blank(word.start[-1]))
		word.start--;
	text->end = word.start;
	return word;
}

static const char *find_last(struct substring text, char wanted)
{
	return memrchr(text.start, wanted, substring_size(text));
}

int head_parse_flags(struct substring text)
{
	int flags = 0;

	if (substring_size(text) < 3 || substring_size(text) > LONGEST_FLAGS ||
	    !strchr(".dDbX", *text.start))
		return -1;
	if (*text.start == 'd' || *text.start == 'D')
		flags |= EVENT_FLAG_IRQS_OFF;
	if (strchr("NnBE", text.start[1]))
		flags |= EVENT_FLAG_NEED_RESCHED;
	/* Real-time kernels put a further column before the context's. */
	for (const char *at = text.start + 1; at < text.end; at++) {
		if (*at == 'h' || *at == 'H' || *at == 'Z')
			flags |= EVENT_FLAG_HARD_IRQ;
		if (*at == 's' || *at == 'H')
			flags |= EVENT_FLAG_SOFTIRQ;
		if (*at == 'z' || *at == 'Z')
			flags |= EVENT_FLAG_NMI;
		if (*at != '.' && !is_word_character(*at))
			return -1;
	}
	return flags;
}

unsigned head_context(int flags)
{
	return flags < 0 ? 0 : event_flags_context((unsigned)flags);
}

/* 12.000345, a bare count of ticks, or the latency format's 345us with its mark of delay. */
static bool pop_time(struct substring *text, struct line_head *head)
{
	if (substring_size(*text) > 3 && text->end[-2] == 's' && strchr("+!#*@$", text->end[-1]))
		text->end--;

	struct substring word = pop_word(text);

	if (substring_size(word) > 2 && word.end[-2] == 'u' && word.end[-1] == 's')
		return substring_scaled((struct substring){ word.start, word.end - 2 }, 1000,
					&head->time);
	head->time_is_ticks = !find_last(word, '.');
	return substring_scaled(word, head->time_is_ticks ? 1 : NS_PER_SECOND, &head->time);
}

static bool pop_bracketed_cpu(struct substring *text, struct line_head *head)
{
	struct substring rest = *text, word = pop_word(&rest);

	if (substring_size(word) < 3 || *word.start != '[' || word.end[-1] != ']')
		return false;
	if (!substring_is(word, "[-01]") &&
	    !substring_id((struct substring){ word.start + 1, word.end - 1 }, &head->cpu))
		return false;
	*text = rest;
	return true;
}

enum cpu_column {
	CPU_ABSENT,
	CPU_BRACKETED,
	CPU_JOINED_TO_FLAGS
};

static enum cpu_column pop_cpu(struct substring *text, struct line_head *head)
{
	if (pop_bracketed_cpu(text, head))
		return CPU_BRACKETED;

	struct substring rest = *text, word = pop_word(&rest);
	const char *flags = word.start;

	if (substring_size(word) <= LONGEST_FLAGS && !find_last(word, '/') &&
	    substring_size(word) && !is_digit(*word.start) && pop_bracketed_cpu(&rest, head)) {
		head->flags = head_parse_flags(word);
		*text = rest;
		return CPU_BRACKETED;
	}
	while (flags < word.end && is_digit(*flags))
		flags++;
	head->flags = head_parse_flags((struct substring){ flags, word.end });
	if (head->flags < 0 || !substring_id((struct substring){ word.start, flags }, &head->cpu))
		return CPU_ABSENT;
	*text = rest;
	return CPU_JOINED_TO_FLAGS;
}

/* (  120), or dashes if it is not known. */
static void pop_tgid(struct substring *text, struct line_head *head)
{
	struct substring rest = substring_trim(*text);
	const char *open =
		substring_size(rest) && rest.end[-1] == ')' ? find_last(rest, '(') : NULL;

	if (!open)
		return;
	substring_id(substring_trim((struct substring){ open + 1, rest.end - 1 }), &head->pid);
	text->end = open;
}

bool head_parse_task(struct substring text, struct line_head *head)
{
	const char *dash = find_last(text, '-');

	if (!dash ||
	    !substring_id(substring_trim((struct substring){ dash + 1, text.end }), &head->tid))
		return false;
	head->comm = (struct substring){ text.start, dash };
	while (head->comm.start < dash && is_blank(*head->comm.start))
		head->comm.start++;
	return true;
}

static bool read_perf_id(struct substring text, int32_t *id)
{
	return substring_is(text, "-1") || substring_id(text, id);
}

/* COMM TID, or COMM PID/TID. */
static bool read_perf_task(struct substring text, struct line_head *head)
{
	struct substring word = pop_word(&text);
	const char *slash = find_last(word, '/');

	head->comm = substring_trim(text);
	head->style = STYLE_PERF;
	if (!slash)
		return read_perf_id(word, &head->tid);
	return read_perf_id((struct substring){ word.start, slash }, &head->pid) &&
	       read_perf_id((struct substring){ slash + 1, word.end }, &head->tid);
}

/* trace-cmd puts an instance's name before the task's column, which is @width wide. */
static void split_instance(struct line_head *head, size_t width)
{
	const char *colon = memmem(head->comm.start, substring_size(head->comm), ": ", 2);

	if (!colon || (size_t)(head->comm.end - colon) < width + 2)
		return;
	head->instance = (struct substring){ head->comm.start, colon };
	head->comm = substring_trim((struct substring){ colon + 1, head->comm.end });
}

static bool parse_before(struct substring text, struct line_head *head)
{
	*head = LINE_HEAD_EMPTY;
	head->body = skip_blanks(text.end + 1);
	if (!pop_time(&text, head))
		return false;

	enum cpu_column column = pop_cpu(&text, head);

	if (head->flags < 0 && !head->time_is_ticks && read_perf_task(text, head))
		return true;
	head->style = STYLE_FTRACE;
	head->pid = -1;
	pop_tgid(&text, head);
	if (column == CPU_ABSENT || !head_parse_task(text, head))
		return false;
	split_instance(head, column == CPU_BRACKETED ? 16 : 8);
	return true;
}

bool head_parse(const char *line, struct line_head *head)
{
	const char *start = skip_blanks(line);
	struct line_head other;

	for (const char *colon = start;
	     (colon = strchr(colon, ':')) && colon - start <= LONGEST_HEAD; colon++) {
		if ((colon[1] && !is_blank(colon[1])) ||
		    !parse_before((struct substring){ start, colon }, head))
			continue;
		/* So short a head may be a task's name. */
		if (colon - start < LONGEST_COMM)
			for (const char *next = colon;
			     (next = strchr(next + 1, ':')) && next - start <= LONGEST_HEAD;)
				if (parse_before((struct substring){ start, next }, &other) &&
				    substring_size(other.comm) <= LONGEST_COMM) {
					*head = other;
					break;
				}
		return true;
	}
	return false;
}

bool head_parse_untimed(const char *line, struct line_head *head)
{
	struct substring text = substring_of(line), event = pop_word(&text);

	if (!substring_size(event) || event.end[-1] != ':')
		return false;

	struct substring rest = text, period = pop_word(&rest);
	int64_t unused;

	*head = LINE_HEAD_EMPTY;
	head->body = period.start;
	pop_bracketed_cpu(&rest, head);
	if (substring_integer(period, &unused) && read_perf_task(rest, head))
		return true;
	*head = LINE_HEAD_EMPTY;
	head->body = event.start;
	pop_bracketed_cpu(&text, head);
	return read_perf_task(text, head);
}
