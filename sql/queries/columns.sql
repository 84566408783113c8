-- What the columns of a view mean
-- :view = results
SELECT attname AS name, format_type(atttypid, atttypmod) AS type, col_description(attrelid, attnum) AS meaning
FROM pg_attribute
WHERE attrelid = :'view'::regclass AND attnum > 0
ORDER BY attnum
