-- Projects, commits, series, runs and their results.
--
-- store.result is fit to be distributed by series_id: it has no trigger, nothing refers to it, and the series is in
-- its only unique key. Keys of type uuid are 128-bit BLAKE2b hashes; see store/key.h.

CREATE TABLE store.project (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- First-parent ancestry, as base runs reported it.
CREATE TABLE store.commit (
    project_id    integer NOT NULL REFERENCES store.project,
    sha           text COLLATE "C" NOT NULL,
    parent        text COLLATE "C",               -- NULL when unknown, and for a root
    is_root       boolean NOT NULL DEFAULT false,
    committed_at  timestamptz,                    -- NULL for a commit known only as an ancestor
    time_is_exact boolean NOT NULL DEFAULT false, -- else it is the time of the commit's earliest run
    PRIMARY KEY (project_id, sha)
);

CREATE INDEX commit_by_parent ON store.commit (project_id, parent);

-- Each distinct benchgate.yml. Empty text says that a checkout had none.
CREATE TABLE store.config (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id integer NOT NULL REFERENCES store.project,
    key        uuid NOT NULL,
    text       text NOT NULL,
    UNIQUE (project_id, key)
);

CREATE TABLE store.series (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id integer NOT NULL REFERENCES store.project,
    key        uuid NOT NULL,    -- of the canonical name
    testbed    text NOT NULL,
    benchmark  text NOT NULL,
    params     jsonb NOT NULL,
    metric     text NOT NULL,
    unit       text NOT NULL,
    better     text NOT NULL CHECK (better IN ('lower', 'higher', 'none')),
    is_fixed   boolean NOT NULL, -- a base run has set unit and direction; until then they are a PR's proposal
    UNIQUE (project_id, key)
);

CREATE TABLE store.run (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id   integer NOT NULL REFERENCES store.project,
    kind         text NOT NULL CHECK (kind IN ('base', 'pr', 'paired', 'bisect')),
    key          text COLLATE "C" NOT NULL, -- a second upload with this key stores nothing
    content_key  uuid NOT NULL,             -- tells such a retry from another run under a reused key
    shape_key    uuid NOT NULL,             -- equal for runs that hold the same series
    commit       text COLLATE "C" NOT NULL,
    head_commit  text COLLATE "C" NOT NULL,
    base_commit  text COLLATE "C",
    branch       text,
    base_branch  text,
    pr           bigint,
    suite        text,
    shard        integer,
    shard_count  integer,
    job          text,
    rerun        integer NOT NULL,
    committed_at timestamptz,               -- as this run gave it; store.commit has the last word for base runs
    measured_at  timestamptz NOT NULL,
    received_at  timestamptz NOT NULL DEFAULT now(),
    context      jsonb NOT NULL,
    testbeds     text[] NOT NULL,           -- of its results, sorted
    result_count integer NOT NULL,
    config_id    bigint REFERENCES store.config,
    is_withdrawn boolean NOT NULL DEFAULT false,
    -- Equal for runs of one suite on the same testbeds. Their names could be too long for an index.
    lane         bigint NOT NULL GENERATED ALWAYS AS (hash_array_extended(array_append(testbeds, suite), 0)) STORED,
    -- With the kind in the key, a PR cannot claim the key of a base run.
    UNIQUE (project_id, kind, key),
    CHECK (kind <> 'base' OR pr IS NULL)
);

CREATE INDEX run_by_head_commit ON store.run (project_id, head_commit);
CREATE INDEX base_run_by_commit ON store.run (project_id, commit) WHERE kind = 'base';
CREATE INDEX base_run_by_lane ON store.run (project_id, lane) WHERE kind = 'base';

-- What a PR's run said of its base. It serves the checks of that run alone, and never alters store.commit.
CREATE TABLE store.claim (
    run_id       bigint PRIMARY KEY REFERENCES store.run ON DELETE CASCADE,
    ancestry     text[] NOT NULL, -- from the base commit, for as long as store.commit had gaps
    reaches_root boolean NOT NULL,
    committed_at timestamptz,     -- of the base commit
    merges       jsonb NOT NULL   -- {commit: PR number} of the ancestors that merged a PR
);

-- Read through a list of runs. An index that starts with series_id would make each run dirty a page per series.
CREATE TABLE store.result (
    run_id    bigint NOT NULL REFERENCES store.run ON DELETE CASCADE,
    series_id bigint NOT NULL,
    value     double precision,
    samples   double precision[],
    steps     bigint[],
    digest    text,
    error     text,
    context   jsonb,
    unit      text, -- these two only in a PR's result for a series that is not yet fixed
    better    text,
    PRIMARY KEY (run_id, series_id) WITH (fillfactor = 100) -- rows come in this order, so no page needs room for more
);

-- Citus takes one foreign key a statement.
ALTER TABLE store.result ADD FOREIGN KEY (series_id) REFERENCES store.series;

-- The roles that `benchgate sql` logs in as. By name, so that a project with nothing stored can be queried.
CREATE TABLE store.sql_login (
    project  text PRIMARY KEY,
    role     name NOT NULL UNIQUE CHECK (starts_with(role, 'benchgate_sql_')),
    password text NOT NULL
);

-- The roles of `benchgate reader create`, for other programs. PostgreSQL alone has their passwords.
CREATE TABLE store.reader (
    role     name PRIMARY KEY CHECK (starts_with(role, 'benchgate_reader_')),
    projects text[] NOT NULL
);
