-- What the nightly job keeps: baselines, changes and alerts. And renames, which join a series to its past.

ALTER TABLE store.series ADD COLUMN renamed_to bigint REFERENCES store.series; -- never one that is itself renamed
CREATE INDEX series_renamed ON store.series (renamed_to) WHERE renamed_to IS NOT NULL;
CREATE INDEX series_by_current_id ON store.series (COALESCE(renamed_to, id));

-- Never updated. A check against it is judged by these runs, so it says the same as they did then.
CREATE TABLE store.baseline (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id     integer NOT NULL REFERENCES store.project,
    number         integer NOT NULL,
    branch         text,
    commit         text COLLATE "C" NOT NULL, -- the newest of its runs
    run_ids        bigint[] NOT NULL,         -- oldest first
    key            uuid NOT NULL,             -- of all that it was computed from
    config_id      bigint REFERENCES store.config,
    engine_version integer NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    UNIQUE (project_id, number)
);

CREATE TABLE store.baseline_level (
    baseline_id bigint NOT NULL REFERENCES store.baseline,
    series_id   bigint NOT NULL,
    level       double precision,
    noise       double precision,
    detectable  double precision,
    points      integer NOT NULL,
    PRIMARY KEY (baseline_id, series_id)
);

ALTER TABLE store.baseline_level ADD FOREIGN KEY (series_id) REFERENCES store.series;

CREATE TABLE store.pin (
    project_id  integer NOT NULL REFERENCES store.project,
    name        text NOT NULL,
    baseline_id bigint NOT NULL REFERENCES store.baseline,
    pinned_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, name)
);

ALTER TABLE store.check ADD COLUMN baseline_id bigint REFERENCES store.baseline; -- NULL against live history

-- Derived: each refresh replaces its branch's rows.
CREATE TABLE store.change (
    project_id      integer NOT NULL REFERENCES store.project,
    branch          text,
    series_id       bigint NOT NULL,
    run_id          bigint NOT NULL, -- the first at the new level
    previous_run_id bigint NOT NULL,
    before          double precision NOT NULL,
    after           double precision NOT NULL
);

ALTER TABLE store.change ADD FOREIGN KEY (series_id) REFERENCES store.series;
CREATE INDEX change_by_project ON store.change (project_id);

CREATE TABLE store.alert (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id       integer NOT NULL REFERENCES store.project,
    branch           text,
    kind             text NOT NULL CHECK (kind IN ('shift', 'drift', 'silence')),
    state            text NOT NULL CHECK (state IN ('open', 'accepted', 'fixed')),
    commit           text COLLATE "C" NOT NULL, -- the first measured at the new level; for silence, the last measured
    previous_commit  text COLLATE "C",
    testbed          text,                      -- that fell silent
    notes            text[] NOT NULL,
    accepted_by      text,
    reason           text,
    first_bad        text[],                    -- what bisecting found: one commit, or several if some did not build
    unbuildable      text[] NOT NULL DEFAULT '{}',
    bisected_since   timestamptz NOT NULL DEFAULT now(), -- what bisecting measured before this is void
    opened_at        timestamptz NOT NULL DEFAULT now(),
    closed_at        timestamptz
);

CREATE INDEX alert_by_project ON store.alert (project_id);

CREATE TABLE store.alert_series (
    alert_id  bigint NOT NULL REFERENCES store.alert,
    series_id bigint NOT NULL,
    before    double precision NOT NULL,
    after     double precision NOT NULL,
    noise     double precision NOT NULL, -- in the series' unit
    PRIMARY KEY (alert_id, series_id)
);

ALTER TABLE store.alert_series ADD FOREIGN KEY (series_id) REFERENCES store.series;

-- What each channel has been told of an alert. A job leases the row while it tells, so that two never both do.
CREATE TABLE store.notice (
    alert_id     bigint NOT NULL REFERENCES store.alert,
    channel      text NOT NULL CHECK (channel IN ('issue', 'webhook')),
    told_state   text,
    issue        bigint,
    leased_until timestamptz,
    PRIMARY KEY (alert_id, channel)
);
