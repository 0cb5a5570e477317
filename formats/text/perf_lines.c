/* Takes the lines of perf script: samples, their frames, and what --show-*-events adds. */
#include "formats/text/numbers.h"
#include "formats/text/read.h"

/* perf script prints an instruction's address as " %16x". */
#define ADDRESS_COLUMN 17

/* A frame is an address, which a symbol and a file in parentheses may follow. */
bool text_take_perf_frame(struct text_file *text, const char *line)
{
	struct substring word = { line, line + strcspn(line, " \t") };
	struct substring name = substring_trim(substring_of(word.end)),
			 file = { name.end, name.end };
	int64_t address;

	if (!substring_hex(word, &address))
		return false;
	/* A cookie stands for user frames that the kernel recorded later. */
	if (after_prefix(name.start, "(cookie)")) {
		text->open.record.is_deferred = true;
		text->open.record.stacks[1] = (uint64_t)address;
		return true;
	}
	/* A C++ name has parentheses too, and so has a file that is " (deleted)". */
	for (const char *at = name.end;
	     name.start < name.end && name.end[-1] == ')' && at-- > word.end;)
		if (*at == '(' && is_blank(at[-1]) && !after_prefix(at, "(deleted)")) {
			file.start = at;
			name = substring_trim((struct substring){ word.end, at });
			break;
		}

	bool in_kernel = address < 0 || substring_has(file, "[kernel") ||
			 substring_has(file, "vmlinux") || substring_has(file, ".ko");

	text_add_frame(text, (uint64_t)address, name, !in_kernel);
	return true;
}

/* Reads PID/TID or PID:TID, either of which may be -1. */
static bool read_ids(const char *at, int32_t *pid, int32_t *tid)
{
	struct substring first = { at, at + strspn(at, "-" DIGITS) };

	if (*first.end != '/' && *first.end != ':')
		return false;
	at = first.end + 1;
	return substring_perf_id(first, pid) &&
	       substring_perf_id((struct substring){ at, at + strspn(at, "-" DIGITS) }, tid);
}

/* @at is IN or OUT [preempt]. A record of a whole CPU then names the other task. */
static bool read_switch(const char *at, struct text_record *record)
{
	const char *other = strstr(at, "pid/tid:");
	struct event_switch *context_switch = &record->context_switch;

	record->kind = EVENT_SWITCH;
	*context_switch = (struct event_switch){ .out = after_prefix(at, "OUT"),
						 .preempted = after_prefix(at, "OUT preempt"),
						 .other_tid = -1,
						 .other_pid = -1 };
	if (other && !read_ids(skip_blanks(other + strlen("pid/tid:")), &context_switch->other_pid,
			       &context_switch->other_tid))
		return false;
	return context_switch->out || after_prefix(at, "IN");
}

/* @at is (PID:TID):(PARENT_PID:PARENT_TID). */
static bool read_fork_or_exit(const char *at, enum event_kind kind, struct text_record *record)
{
	const char *parent = strstr(at, "):(");
	int32_t parent_pid;

	record->kind = (uint8_t)kind;
	return parent && read_ids(at + 1, &record->pid, &record->tid) &&
	       read_ids(parent + strlen("):("), &parent_pid, &record->parent_tid);
}

/* @at is [ exec]: COMM:PID/TID. */
static bool read_comm(struct text_file *text, const char *at, struct text_record *record)
{
	const char *name = strstr(at, ": "), *end = strrchr(at, ':');

	if (!name || end == name || !read_ids(end + 1, &record->pid, &record->tid))
		return false;
	name += strlen(": ");
	record->kind = EVENT_COMM;
	record->exec = after_prefix(at, " exec");
	record->comm = arena_copy(&text->trace->arena, name, (size_t)(end - name));
	return true;
}

/* @name is what follows PERF_RECORD_. The kinds that text traces have no use for are skipped. */
static bool take_record(struct text_file *text, const struct line_head *head, struct substring name)
{
	struct text_record record = { .tid = head->tid, .pid = head->pid };
	const char *count = after_prefix(name.start, "LOST lost ");
	int64_t lost;
	bool is_read;

	if (count && substring_scaled(substring_of(count), 1, &lost)) {
		text_note_loss(text, head, lost);
		return true;
	}
	if (after_prefix(name.start, "SWITCH"))
		is_read = read_switch(skip_blanks(name.end), &record);
	else if (substring_is(name, "FORK") || substring_is(name, "EXIT"))
		is_read = read_fork_or_exit(name.end, *name.start == 'F' ? EVENT_FORK : EVENT_EXIT,
					    &record);
	else if (substring_is(name, "COMM"))
		is_read = read_comm(text, name.end, &record);
	else
		return !substring_is(name, "LOST");
	if (is_read)
		text_add_task_record(text, head, &record);
	return is_read;
}

static bool is_address_column(const char *at)
{
	const char *digits = skip_blanks(at), *end = digits + strspn(digits, HEX_DIGITS);

	return digits > at && end > digits && end == at + ADDRESS_COLUMN &&
	       (!*end || is_blank(*end));
}

/*
 * With -F +ip, a frame follows a tracepoint's fields on the same line. Gives its start, or NULL.
 * It is a kernel frame, so its symbol and its file are one word each.
 */
static const char *find_trailing_frame(struct substring fields)
{
	const char *end = fields.end;

	for (int words = 0; words < 3 && end - fields.start >= ADDRESS_COLUMN; words++) {
		const char *at = end - ADDRESS_COLUMN;

		/* Prose may end in a number of its own, so it takes a file to show a frame. */
		if (is_address_column(at) &&
		    (substring_has(fields, "=") || fields.end[-1] == ')' || at == fields.start))
			return at;
		while (end > fields.start && !is_blank(end[-1]))
			end--;
		end = substring_trim((struct substring){ fields.start, end }).end;
	}
	return NULL;
}

/*
 * Entries pair with exits, and switches with each other, on their own CPU. That needs no CPU column
 * only where there is a single CPU, or a single task other than the idle one that all CPUs share.
 */
static void check_cpu_is_known(struct text_file *text, const struct line_head *head)
{
	const struct text_type *type = text->open.type;

	if (head->cpu >= 0 || !type->pairs_by_cpu || !text->values.count ||
	    text->trace->info.cpu_count == 1)
		return;
	if (head->tid > 0 && (!text->cpuless_tid || text->cpuless_tid == head->tid))
		text->cpuless_tid = head->tid;
	else
		error_format(text->fault,
			     "%s has no cpu column, without which the events of several tasks "
			     "cannot be paired; " TEXT_COLUMN_ADVICE "cpu",
			     type->name);
}

static bool take_tracepoint(struct text_file *text, const struct line_head *head,
			    struct substring name, const char *fields)
{
	const char *frame = find_trailing_frame(substring_of(fields));

	if (frame) {
		text->fields.size = 0;
		buffer_put(&text->fields, fields, (size_t)(frame - fields));
		fields = buffer_text(&text->fields);
	}

	bool is_whole = text_take_fields(text, head, name, skip_blanks(fields));

	if (!is_whole && !*skip_blanks(fields))
		trace_warn(text->trace,
			   "%s: the lines have no trace column, which the reports "
			   "need; " TEXT_COLUMN_ADVICE "trace",
			   text->trace->input->name);
	check_cpu_is_known(text, head);
	if (frame)
		text_take_perf_frame(text, skip_blanks(frame));
	return is_whole;
}

static void take_sample(struct text_file *text, const struct line_head *head, struct substring name,
			const char *rest)
{
	text_start_values(text, name, false);
	text_open_event(text, head);
	text_take_perf_frame(text, rest);
}

/* The frames that follow belong to the samples with @cookie, and the record is a user_stack. */
static bool take_deferred(struct text_file *text, const struct line_head *head, const char *cookie)
{
	int64_t value;

	if (!substring_hex((struct substring){ cookie, strchrnul(cookie, ']') }, &value))
		return false;
	text_take_fields(text, head, substring_of("user_stack"), "");
	text->open.role = ROLE_DEFERRED_STACK;
	text->open.cookie = (uint64_t)value;
	text->open.takes_frames = true;
	return true;
}

/* In cycles:pp the part after the colon is modifiers, not a tracepoint's name. */
static bool names_tracepoint(struct substring name)
{
	const char *colon = memchr(name.start, ':', substring_size(name));

	return colon && colon > name.start && !memchr(name.start, '/', substring_size(name)) &&
	       colon + 1 + strspn(colon + 1, "ukhIGHpPSDWeb") < name.end;
}

bool text_take_perf(struct text_file *text, const struct line_head *head)
{
	struct substring number = { head->body, head->body + strspn(head->body, DIGITS) };
	int64_t period = 1;
	bool has_period =
		(is_blank(*number.end) || !*number.end) && substring_integer(number, &period);
	const char *start = has_period ? skip_blanks(number.end) : head->body;
	const char *end = start + strcspn(start, " \t");
	const char *record = after_prefix(start, "PERF_RECORD_");
	const char *cookie = after_prefix(start, "DEFERRED CALLCHAIN [cookie: ");
	struct substring name = { start, end - (end > start) };
	bool is_whole = true;

	if (cookie)
		return take_deferred(text, head, cookie);
	if (record)
		return head->time != NO_VALUE &&
		       take_record(text, head, (struct substring){ record, skip_word(record) });
	if (substring_size(name) && *name.end == ':' && names_tracepoint(name))
		is_whole = take_tracepoint(text, head, name, end);
	else if (substring_size(name) && *name.end == ':')
		take_sample(text, head, name, skip_blanks(end));
	else if (start + strspn(start, HEX_DIGITS) == end && substring_size(head->comm))
		take_sample(text, head, substring_of("samples"), start);
	else
		return false;
	text->open.record.period = (uint64_t)period;
	text->open.takes_frames = true;
	return is_whole;
}
