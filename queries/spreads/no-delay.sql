-- Were only delays asked for, of classes that never have one? No recording would help then.

--: error
SELECT printf('no event tells when work of class %s is raised, so it has no delay, only a runtime',
  (SELECT group_concat(name, ' or ') FROM chosen_classes))
WHERE NOT EXISTS (SELECT 1 FROM abilities);
