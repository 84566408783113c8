-- What there is to query
SELECT relname AS name, obj_description(oid, 'pg_class') AS meaning
FROM pg_class
WHERE relnamespace = 'bench'::regnamespace AND has_table_privilege(oid, 'SELECT')
ORDER BY relname
