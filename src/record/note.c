#include "record/note.h"

#include <stdarg.h>
#include <stdio.h>

void note(const char *format, ...)
{
	char text[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "kwork-record: %s\n", text);
}
