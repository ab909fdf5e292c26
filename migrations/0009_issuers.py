"""A person is an issuer and a subject. Everyone so far came from Clerk."""

from typing import Any

from peewee import Database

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
DROP TABLE old_deleted_account
"""


def up(migrator: Any, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)
