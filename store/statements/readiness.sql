-- name: has_history
SELECT EXISTS (SELECT FROM store.run WHERE project_id = $1 AND kind = 'base' AND NOT is_withdrawn);

-- name: may_create_roles
SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE rolname = current_user;

-- name: try_views
SELECT FROM bench.runs LIMIT 0;
