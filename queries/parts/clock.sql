-- This is the older name of `needs clock`, which users' files may include.

--: needs clock
