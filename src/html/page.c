#include "html/page.h"

#include <fnmatch.h>

#include "base/embedded.h"

#define FOLDER "src/html/page/"
#define STYLE_TAG "<link rel=\"stylesheet\" href=\"style.css\">"
#define DATA_TAG "<script type=\"application/json\" id=\"data\">{"
#define SCRIPT_TAG "<script type=\"module\" src=\"main.js\"></script>"

/* Puts @text up to @mark, and gives what follows the mark. */
static const char *put_until(struct sink *sink, const char *text, const char *mark)
{
	const char *at = strstr(text, mark);

	sink_put(sink, text, (size_t)(at - text));
	return at + strlen(mark);
}

/* The modules become one, in the order of the build's list, so their imports must go. */
static void put_modules(struct sink *sink)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		if (fnmatch(FOLDER "*.js", file->path, 0) != 0)
			continue;
		for (const char *at = file->text; *at;) {
			if (!strncmp(at, "import ", 7)) {
				at = strstr(at, ";\n") + 2;
			} else {
				at = put_until(sink, at, "\n");
				sink_put_char(sink, '\n');
			}
		}
	}
}

void page_put_head(struct sink *sink)
{
	const char *rest = put_until(sink, embedded_text(FOLDER "index.html"), STYLE_TAG);

	sink_put_text(sink, "<style>\n");
	sink_put_text(sink, embedded_text(FOLDER "style.css"));
	sink_put_text(sink, "</style>");
	put_until(sink, rest, DATA_TAG);
	sink_put_text(sink, DATA_TAG);
}

void page_put_foot(struct sink *sink)
{
	const char *rest = strstr(embedded_text(FOLDER "index.html"), DATA_TAG) + strlen(DATA_TAG);

	rest = put_until(sink, rest, SCRIPT_TAG);
	sink_put_text(sink, "<script type=\"module\">\n");
	put_modules(sink);
	sink_put_text(sink, "</script>");
	sink_put_text(sink, rest);
}
