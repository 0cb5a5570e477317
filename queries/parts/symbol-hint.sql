-- Says how to get names, if a function of the chosen classes goes by its address.

--: note
SELECT 'functions are shown by address, since the trace lacks their symbols. '
  || 'Give --kallsyms with the traced boot''s /proc/kallsyms, or --vmlinux'
FROM sources
WHERE name = printf('0x%llx', address) AND address IS NOT NULL
  AND class IN (SELECT value FROM json_each(coalesce(:kwork, '["workqueue"]')))
LIMIT 1;
