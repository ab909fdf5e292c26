"""People, their memberships, and invitations."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE person (
    id TEXT NOT NULL PRIMARY KEY,
    clerk_id TEXT NOT NULL,
    name TEXT,
    email TEXT,
    profile_at {bigint} NOT NULL,
    address_digests TEXT NOT NULL
);
CREATE UNIQUE INDEX person_clerk_id ON person (clerk_id);

CREATE TABLE deleted_account (
    clerk_id TEXT NOT NULL PRIMARY KEY
);

CREATE TABLE membership (
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    person_id TEXT NOT NULL REFERENCES person (id),
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    joined_at {bigint} NOT NULL,
    PRIMARY KEY (workspace_id, person_id)
);
CREATE INDEX membership_by_person ON membership (person_id);

CREATE TABLE invitation (
    id TEXT NOT NULL PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    email TEXT NOT NULL,
    address_digest TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    invited_by TEXT NOT NULL,
    created_at {bigint} NOT NULL,
    expires_at {bigint} NOT NULL
);
CREATE UNIQUE INDEX invitation_address ON invitation (address_digest, workspace_id);
CREATE INDEX invitation_by_workspace ON invitation (workspace_id, created_at)
"""


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)
