-- What a server needs: tokens, each project's settings, and the verdicts that it has yet to tell the code host.

ALTER TABLE store.project
    ADD COLUMN is_public boolean NOT NULL DEFAULT false, -- readable without a token
    ADD COLUMN repo text,                                -- on the server's code host
    ADD COLUMN repo_url text,                            -- what the dashboard links commits and PRs to
    ADD COLUMN repo_host text;                           -- the kind of code host at repo_url

CREATE TABLE store.token (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id integer NOT NULL REFERENCES store.project,
    key        uuid NOT NULL UNIQUE, -- of the token, which is random enough to need no salt
    name       text NOT NULL,
    scope      text NOT NULL CHECK (scope IN ('read', 'pr', 'write', 'admin')),
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz
);

-- A row is written in its check's transaction, and deleted once the host has it or a newer one replaces it.
CREATE TABLE store.outbox (
    check_id   bigint PRIMARY KEY REFERENCES store.check ON DELETE CASCADE,
    project_id integer NOT NULL REFERENCES store.project,
    commit     text COLLATE "C" NOT NULL,
    repo       text NOT NULL,
    branch     text,
    verdict    text NOT NULL, -- as `check --json` prints it
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at     timestamptz NOT NULL DEFAULT now(),
    attempts   integer NOT NULL DEFAULT 0,
    last_error text
);

CREATE INDEX outbox_by_commit ON store.outbox (project_id, commit, check_id);

-- Set by every transaction, so that each has something for a synchronous standby to confirm.
CREATE SEQUENCE store.commit_mark;
