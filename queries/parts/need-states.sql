-- Refuses an input that cannot give the states of tasks.

--: include parts/need-slices
--: include tasks/states-fit

--: error
SELECT reason FROM unfit_states;
