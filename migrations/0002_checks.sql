-- Checks, with all that is needed to explain one later, and the acceptances of what they found.

-- A check locks its commit's row, so that of two shards that end together the later check sees both.
CREATE TABLE store.checked_commit (
    project_id      integer NOT NULL REFERENCES store.project,
    sha             text COLLATE "C" NOT NULL,
    last_checked_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, sha)
);

CREATE TABLE store.check (
    id                 bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id         integer NOT NULL REFERENCES store.project,
    head_commit        text COLLATE "C" NOT NULL,
    is_of_base_runs    boolean NOT NULL, -- a branch's commit was judged, not a PR's
    base_commit        text COLLATE "C",
    base_branch        text,
    pr                 bigint,
    verdict            text NOT NULL,
    exit_code          integer NOT NULL,
    summary            text NOT NULL,
    next_step          text,
    awaited            text[] NOT NULL,
    notes              text[] NOT NULL,
    run_ids            bigint[] NOT NULL,
    history_run_ids    bigint[] NOT NULL,
    policy_source      text NOT NULL,
    config_id          bigint REFERENCES store.config, -- the base branch's; NULL for the defaults
    proposed_config_id bigint REFERENCES store.config, -- the PR's own, which may have tightened it
    max_runs           integer NOT NULL,
    expected_suites    text[] NOT NULL,
    is_final           boolean NOT NULL,
    golden             text,                           -- as a run file
    engine_version     integer NOT NULL,
    program_version    text NOT NULL,
    skipped_by         text,
    skip_reason        text,
    checked_at         timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX check_by_head_commit ON store.check (project_id, head_commit);
CREATE INDEX check_by_pr ON store.check (project_id, pr);

CREATE TABLE store.check_result (
    check_id   bigint NOT NULL REFERENCES store.check ON DELETE CASCADE,
    series_id  bigint NOT NULL,
    status     text NOT NULL,
    baseline   double precision,
    value      double precision,
    change     double precision,
    detectable double precision,
    points     integer NOT NULL,
    reason     text,
    noise      double precision,
    recent     double precision[], -- these two only for a series that stood out
    run_values double precision[],
    PRIMARY KEY (check_id, series_id)
);

ALTER TABLE store.check_result ADD FOREIGN KEY (series_id) REFERENCES store.series;

-- Accepts what one check found, each series up to the size that it had there.
CREATE TABLE store.acceptance (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id  integer NOT NULL REFERENCES store.project,
    check_id    bigint REFERENCES store.check, -- NULL for a comment that came before any check: it accepts nothing
    directive   text,                          -- the comment on the code host, if it came from one
    accepted_by text NOT NULL,
    reason      text NOT NULL,
    accepted_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (project_id, directive)
);
