"""A person is an issuer and a subject, and may have sessions. All so far came from Clerk."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
DROP INDEX person_clerk_id;
ALTER TABLE person RENAME COLUMN clerk_id TO subject;
ALTER TABLE person ADD COLUMN issuer TEXT NOT NULL DEFAULT 'clerk';
CREATE UNIQUE INDEX person_identity ON person (issuer, subject);

CREATE TABLE old_deleted_account AS SELECT * FROM deleted_account;
DROP TABLE deleted_account;
CREATE TABLE deleted_account (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (issuer, subject)
);
INSERT INTO deleted_account SELECT 'clerk', clerk_id FROM old_deleted_account;
DROP TABLE old_deleted_account;

CREATE TABLE browser_session (
    cookie_hash TEXT NOT NULL PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES person (id) ON DELETE CASCADE,
    attempt TEXT NOT NULL,
    is_open BOOLEAN NOT NULL,
    expires_at {bigint} NOT NULL
);
CREATE UNIQUE INDEX browser_session_attempt ON browser_session (attempt);
CREATE INDEX browser_session_by_person ON browser_session (person_id);
CREATE INDEX browser_session_by_expiry ON browser_session (expires_at)
"""


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)
