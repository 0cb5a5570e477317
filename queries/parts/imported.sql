-- What import says when it is done.

--: note
SELECT printf('imported %d events of %d kinds into %s', total(count), total(count > 0), :input)
FROM event_types;
