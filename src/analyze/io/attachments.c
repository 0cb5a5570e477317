#include "analyze/io/attachments.h"

#include <ctype.h>
#include <stdlib.h>

#include "analyze/io/report.h"
#include "base/files/inputs.h"
#include "store/read/attach.h"

static bool is_taken(const struct invocation *call, const char *name)
{
	for (size_t i = 0; i < call->attachments.count; i++)
		if (!strcasecmp(call->attachments.items[i].name, name))
			return true;
	return !strcasecmp(name, "main") || !strcasecmp(name, "temp");
}

static int parse_attachment(struct invocation *call, const struct option_spec *option,
			    const char *text, struct error *err)
{
	size_t size = strspn(text, SQL_WORD_LETTERS);
	const char *name = arena_copy(&call->arena, text, size), *path = text + size + 1;

	(void)option;
	if (!size || isdigit((unsigned char)*name) || text[size] != '=' || !*path)
		return error_usage(err,
				   "--attach takes NAME=FILE, such as base=old.dat, with a name of "
				   "letters, digits and _; not '%s'",
				   text);
	if (is_taken(call, name))
		return error_usage(err, "--attach: the name %s is taken", name);
	if (call->attachments.count == MOST_ATTACHED)
		return error_usage(err, "--attach takes at most %d files", MOST_ATTACHED);
	/* A shell leaves the ~ after an equals sign alone. */
	if (!strncmp(path, "~/", 2) && getenv("HOME"))
		path = arena_printf(&call->arena, "%s%s", getenv("HOME"), path + 1);
	inputs_add_path(path);
	*array_push(&call->attachments) = (struct attached_file){ name, path };
	return 0;
}

const struct option_spec attach_option = {
	"attach", 0, "NAME=FILE", parse_attachment,
	"a second trace or database, whose tables are NAME.kwork and so on; may be repeated"
};

static int open_attached(struct session *session, const struct session *first,
			 const struct attached_file *file, const char *text, struct error *err)
{
	session->is_one_of_several = true;
	session->is_attached = true;
	if (report_start(session, "", err) < 0)
		return -1;
	session->needs.everything = first->needs.everything;
	session->needs.seeks_always = true;
	session->needs.attached_as = file->name;
	needs_add_mentions(&session->needs, text);
	return session_open(session, file->path, err) < 0 ? -1 : report_write(session, NULL, err);
}

int attachments_open(struct session *first, const char *text, struct error *err)
{
	struct invocation *call = first->call;

	for (size_t i = 0; i < call->attachments.count; i++) {
		struct session *session = arena_alloc(&call->arena, sizeof(*session));

		*session = session_of(call);
		*array_push(&first->attached) = session;
		first->is_one_of_several = true;
		if (open_attached(session, first, &call->attachments.items[i], text, err) < 0)
			return -1;
	}
	return 0;
}

int attachments_mirror(const struct session *first, struct error *err)
{
	for (size_t i = 0; i < first->attached.count; i++) {
		const char *name = first->call->attachments.items[i].name;

		if (attach_mirror(first->db, name, first->attached.items[i]->db, err) < 0)
			return error_prefix(err, "--attach %s", name);
	}
	return 0;
}
