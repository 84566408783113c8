-- name: search_series
-- The first $7 that hold every word ($2) somewhere in their name, and how many do. Where some series have a word as
-- a whole part of their name, only those count: `gemm` is then not `gemm_batched`, nor `m=64` also `m=640`.
WITH named AS (
    SELECT id, testbed, benchmark, params, metric, unit, better,
           ARRAY[testbed, benchmark, metric] || ARRAY(SELECT key || '=' || value FROM jsonb_each_text(params)) AS parts
    FROM store.series
    WHERE project_id = $1 AND is_fixed AND renamed_to IS NULL AND testbed = COALESCE($3, testbed)
      AND benchmark = COALESCE($4, benchmark) AND metric = COALESCE($5, metric) AND params @> $6::jsonb
),
fitting AS (
    SELECT *, (SELECT count(*) FROM unnest($2::text[]) AS word WHERE word = ANY (parts)) AS whole_words
    FROM named
    WHERE NOT EXISTS (SELECT FROM unnest($2::text[]) AS word WHERE strpos(lower(array_to_string(parts, ' ')), lower(word)) = 0)
)
SELECT count(*) OVER (), id, testbed, benchmark, params::text, metric, unit, better
FROM fitting
WHERE whole_words = (SELECT max(whole_words) FROM fitting)
ORDER BY benchmark, metric, testbed, id
LIMIT $7;

-- name: points_of_series
SELECT commit, committed_at, value, error, run_id, measured_at, context::text
FROM bench.recent($1, $3, $2, $4)
ORDER BY point;

-- name: count_new_commits
-- $2 is a commit and its first parents, newest first.
SELECT COALESCE(
    (SELECT min(distance) - 1
     FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
     WHERE distance > 1 AND EXISTS (SELECT FROM store.history_run WHERE project_id = $1 AND commit = ancestor.sha)),
    (SELECT cardinality($2::text[]) FROM store.history_run WHERE project_id = $1 AND commit <> ($2::text[])[1] LIMIT 1),
    1);
