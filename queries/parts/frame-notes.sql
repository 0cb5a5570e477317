-- Says why frames have no names, and how to get them.

--: note
SELECT 'kernel addresses have no names, since the trace lacks their symbols. '
  || 'Give --kallsyms with the traced boot''s /proc/kallsyms, or --vmlinux'
WHERE EXISTS (SELECT 1 FROM stacks WHERE NOT in_user)
  AND NOT EXISTS (SELECT 1 FROM stacks WHERE NOT in_user AND symbol NOT NULL);

--: note
SELECT printf('no symbols for %s%s: %s. Give --symfs with a copy of the target''s root folder',
  min(path), iif(count(*) > 1, printf(' and %d more', count(*) - 1), ''), problem)
FROM binaries WHERE problem NOT NULL GROUP BY problem;
