/*
 * A task's name may hold anything, but the columns after it are regular. So a line is read
 * backwards from the colon that ends its time. These are the shapes that it may have:
 *
 *   tracefs             bash-7 (    5) [003] d.h1. 1.000030: irq_handler_exit: ...
 *   Linux 4.13          bash-7 [003] (    5) d.h1 1.000030: irq_handler_exit: ...
 *   latency format      bash-7 3d.h1. 30us+: irq_handler_exit: ...
 *   trace-cmd report    instance: bash-7 [003]-0x9 1.000030: (+30) irq_handler_exit: ...
 *   perf script         bash 5/7 [003] 1.000030: irq:irq_handler_exit: ...
 */
#include "formats/text/head.h"

#include "event/event.h"
#include "formats/text/numbers.h"

#define LONGEST_COMM 15
#define LONGEST_FLAGS 9
#define LONGEST_SYSTEM 64
/* Each colon is tried as the end of the head, so a bound keeps a long line from taking for ever. */
#define LONGEST_HEAD 512
/* perf record --off-cpu ends with sums, whose times are just below 2^64 ns. */
#define OFF_CPU_SECONDS "18446744069."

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

/* A time is 12.000345, a count of ticks, or the latency format's 345us with a mark of delay. */
static bool pop_time(struct substring *text, struct line_head *head)
{
	if (substring_size(*text) > 3 && text->end[-2] == 's' && strchr("+!#*@$", text->end[-1]))
		text->end--;

	struct substring word = pop_word(text);

	if (after_prefix(word.start, OFF_CPU_SECONDS))
		return true;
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

/* Takes off a thread group's id, as in (  120). Dashes stand for one that is not known. */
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

/* Linux 4.13 prints the tgid after the CPU, and all other kernels print it before. */
static bool pop_cpu_and_tgid(struct substring *text, struct line_head *head)
{
	struct substring rest = *text;
	struct line_head found = *head;

	pop_tgid(&rest, &found);
	if (!pop_bracketed_cpu(&rest, &found))
		return false;
	*text = rest;
	*head = found;
	return true;
}

/* trace-cmd report -R joins the flags to the CPU as a number, as in [003]-0x9. */
static bool pop_raw_flags(struct substring *text, struct line_head *head)
{
	struct substring rest = *text, word = pop_word(&rest);
	const char *dash = find_last(word, '-');
	int64_t flags;

	if (!dash || !after_prefix(dash, "-0x") ||
	    !substring_hex((struct substring){ dash + 1, word.end }, &flags))
		return false;
	head->flags = (int)(flags & UINT8_MAX);
	text->end = dash;
	return true;
}

enum cpu_column {
	CPU_ABSENT,
	CPU_BRACKETED,
	CPU_JOINED_TO_FLAGS
};

/* Takes off the CPU and whatever stands between it and the time. */
static enum cpu_column pop_cpu(struct substring *text, struct line_head *head)
{
	bool has_raw_flags = pop_raw_flags(text, head);

	if (pop_cpu_and_tgid(text, head))
		return CPU_BRACKETED;

	struct substring rest = *text, word = pop_word(&rest);
	const char *flags = word.start;

	if (substring_size(word) <= LONGEST_FLAGS && !find_last(word, '/') &&
	    substring_size(word) && !is_digit(*word.start) && pop_cpu_and_tgid(&rest, head)) {
		head->flags = head_parse_flags(word);
		*text = rest;
		return CPU_BRACKETED;
	}
	while (flags < word.end && is_digit(*flags))
		flags++;
	if (!has_raw_flags)
		head->flags = head_parse_flags((struct substring){ flags, word.end });
	if (head->flags < 0 || !substring_id((struct substring){ word.start, flags }, &head->cpu))
		return CPU_ABSENT;
	*text = rest;
	return CPU_JOINED_TO_FLAGS;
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

/* perf script prints a task as COMM TID or as COMM PID/TID. */
static bool read_perf_task(struct substring text, struct line_head *head)
{
	struct substring word = pop_word(&text);
	const char *slash = find_last(word, '/');

	head->comm = substring_trim(text);
	head->style = STYLE_PERF;
	if (!slash)
		return substring_perf_id(word, &head->tid);
	return substring_perf_id((struct substring){ word.start, slash }, &head->pid) &&
	       substring_perf_id((struct substring){ slash + 1, word.end }, &head->tid);
}

/* Tells whether @at starts with a name such as irq:softirq_exit:, as perf script prints it. */
static bool is_perf_tracepoint(const char *at)
{
	const char *middle = memchr(at, ':', strnlen(at, LONGEST_SYSTEM));

	if (!middle || middle == at || !is_word_character(middle[1]) || skip_word(at) != middle)
		return false;

	const char *end = skip_word(middle + 1);

	return *end == ':' && (!end[1] || is_blank(end[1]));
}

/* trace-cmd puts an instance's name before the task's column, which is @width wide. */
static void split_instance(struct line_head *head, size_t width)
{
	size_t size = substring_size(head->comm);
	const char *colon = size > width ? memmem(head->comm.start, size - width, ": ", 2) : NULL;

	if (!colon)
		return;
	head->instance = (struct substring){ head->comm.start, colon };
	head->comm = substring_trim((struct substring){ colon + 1, head->comm.end });
}

/* trace-cmd report --ts-diff follows the time with the step from the line before, as in (+30). */
static const char *skip_time_step(const char *at)
{
	const char *digits = after_prefix(at, "(+");
	const char *end = digits ? digits + strspn(digits, "-" DIGITS) : at;

	return digits && *end == ')' ? skip_blanks(end + 1) : at;
}

/* Reads @text as a whole head. The colon that ends the time is at @text.end. */
static bool parse_before(struct substring text, struct line_head *head)
{
	*head = LINE_HEAD_EMPTY;
	head->body = skip_time_step(skip_blanks(text.end + 1));
	if (!pop_time(&text, head))
		return false;

	enum cpu_column column = pop_cpu(&text, head);
	struct line_head as_perf = *head;

	if (head->flags < 0 && !head->time_is_ticks && read_perf_task(text, &as_perf)) {
		*head = as_perf;
		/* A sum of off-CPU time belongs to no moment and no CPU. */
		if (head->time == NO_VALUE)
			head->cpu = -1;
		return true;
	}
	/* This is perf script's line without its tid, though a name like a-1 passes for a task. */
	if (head->flags < 0 && is_perf_tracepoint(head->body))
		return false;
	pop_tgid(&text, head);
	if (column == CPU_ABSENT || head->time == NO_VALUE || !head_parse_task(text, head))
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
		/*
		 * A head as short as this may itself be the name of a task, with the real head
		 * after it.
		 */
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

/* A name that ends like a time is the head of a line whose time cannot be read. */
static bool read_untimed_task(struct substring text, struct line_head *head)
{
	return read_perf_task(text, head) &&
	       (substring_size(head->comm) <= LONGEST_COMM || head->comm.end[-1] != ':');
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
	if (substring_integer(period, &unused) && read_untimed_task(rest, head))
		return true;
	*head = LINE_HEAD_EMPTY;
	head->body = event.start;
	pop_bracketed_cpu(&text, head);
	return read_untimed_task(text, head);
}

const char *head_missing_column(const char *line)
{
	struct line_head head;
	const char *before = NULL;

	if (head_parse(line, &head))
		return head.style == STYLE_PERF && head.cpu >= 0 ? "event" : NULL;
	for (const char *word = skip_blanks(line); *word; word = skip_blanks(before)) {
		if (before && is_perf_tracepoint(word))
			return before[-1] == ':' ? "tid" : "time";
		before = word + strcspn(word, " \t");
	}
	return NULL;
}
