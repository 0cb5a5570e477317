#include "cli/messages.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "output/cell.h"

#define BAR_WIDTH 30
#define SECONDS_BETWEEN_DRAWS 0.1

static const char *program_name, *subject;
static struct timespec started;
static double next_draw;
static bool bar_is_shown;

static bool is_capable_terminal(void)
{
	const char *term = getenv("TERM");

	return isatty(STDERR_FILENO) && !(term && !strcmp(term, "dumb"));
}

/* It may run on any thread and in a signal's handler, so it shares no state with message(). */
static void exit_at_once(const char *cause)
{
	const char *parts[] = { program_name, ": error: ", subject ?: "", subject ? ": " : "",
				cause };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
			break;
	_exit(EXIT_FAILURE);
}

static void exit_for_want_of_memory(void)
{
	exit_at_once("out of memory\n");
}

static void exit_for_mapped_file(int signal_number)
{
	(void)signal_number;
	exit_at_once("a file shrank while it was read, or its disk failed\n");
}

void messages_start(const char *program)
{
	program_name = program;
	memory_set_handler(exit_for_want_of_memory);
	signal(SIGBUS, exit_for_mapped_file);
}

void messages_set_subject(const char *name)
{
	subject = name;
}

void message(enum message_kind kind, const char *format, ...)
{
	static const char *const words[] = { NULL, "note", "warning", "error" };
	static const char *const colours[] = { NULL, "\033[36m", "\033[33m", "\033[1;31m" };
	static struct sink sink;
	const char *no_colour = getenv("NO_COLOR");
	bool coloured = is_capable_terminal() && !(no_colour && *no_colour);
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	struct cell cell = text_cell(text);

	progress_clear();
	sink_start(&sink, STDERR_FILENO, "standard error");
	sink_printf(&sink, "%s: ", program_name);
	if (kind != MESSAGE_PLAIN)
		sink_printf(&sink, "%s%s:%s ", coloured ? colours[kind] : "", words[kind],
			    coloured ? "\033[0m" : "");
	if (subject &&
	    !(!strncmp(text, subject, strlen(subject)) && strchr(": ", text[strlen(subject)]))) {
		struct cell name = text_cell(subject);

		cell_put_text(&sink, &name);
		sink_put_text(&sink, ": ");
	}
	cell_put_text(&sink, &cell);
	sink_put_char(&sink, '\n');
	sink_drain(&sink);
}

void progress_start(void)
{
	clock_gettime(CLOCK_MONOTONIC, &started);
	next_draw = 1;
}

double progress_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)(now.tv_sec - started.tv_sec) +
	       (double)(now.tv_nsec - started.tv_nsec) / 1e9;
}

void progress_show(uint64_t done, uint64_t total)
{
	double seconds = progress_seconds();

	if (seconds < next_draw || !total)
		return;
	next_draw = seconds + SECONDS_BETWEEN_DRAWS;
	if (!is_capable_terminal())
		return;

	double share = MIN((double)done / (double)total, 1);

	fprintf(stderr, "\rloading [%-*.*s] %3d%%", BAR_WIDTH, (int)(share * BAR_WIDTH),
		"##############################", (int)(share * 100));
	bar_is_shown = true;
}

void progress_clear(void)
{
	if (bar_is_shown)
		fputs("\r\033[K", stderr);
	bar_is_shown = false;
}
