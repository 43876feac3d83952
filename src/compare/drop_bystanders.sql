-- The other commit of a user's repository does not hold Ridgeline's own kernels, so they are not new.
WITH loaded AS (SELECT kernel, variant, role FROM plugins JOIN own_run USING (run_id)),
     users AS (SELECT kernel FROM loaded WHERE variant = 'current' AND role = 'user'),
     compared AS (SELECT kernel FROM loaded WHERE variant <> 'current')
DELETE FROM changes
WHERE kernel NOT IN users AND kernel NOT IN compared AND EXISTS (SELECT * FROM users INTERSECT SELECT * FROM compared);
