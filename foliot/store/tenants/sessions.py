"""The sessions that cookies stand for."""

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.people import BrowserSession

_OPEN = Statement("""
    SELECT person.id, person.subject FROM browser_session
    JOIN person ON person.id = browser_session.person_id
    WHERE cookie_hash = :hash AND is_open AND expires_at > :now AND person.issuer = :issuer
""")
_DELETED_AT_ONCE = 100


def holder(tx: Transaction, cookie_hash: str, issuer: str) -> tuple[str, str] | None:
    """The id and subject of an open session's person, if they are of this issuer."""
    row = tx.one(_OPEN, hash=cookie_hash, now=tx.now, issuer=issuer)
    return (row[0], row[1]) if row else None


def came_of(tx: Transaction, attempt: str) -> bool:
    """Whether this attempt at signing in has begun a session already."""
    return tx.get(BrowserSession, BrowserSession.attempt == attempt) is not None


def add(tx: Transaction, cookie_hash: str, person_id: str, attempt: str, lasts: int) -> None:
    tx.change(
        BrowserSession.insert(
            cookie_hash=cookie_hash,
            person=person_id,
            attempt=attempt,
            is_open=True,
            expires_at=tx.now + lasts,
        )
    )


def end(tx: Transaction, cookie_hash: str) -> None:
    """The row stays, so that the sign-in that began it cannot be repeated."""
    tx.change(BrowserSession.update(is_open=False).where(BrowserSession.cookie_hash == cookie_hash))


def delete_expired(tx: Transaction) -> None:
    """Some of them. Each sign-in adds one and calls this, so they cannot pile up."""
    key = BrowserSession.cookie_hash
    expired = BrowserSession.select(key).where(BrowserSession.expires_at <= tx.now)
    tx.change(BrowserSession.delete().where(key.in_(expired.limit(_DELETED_AT_ONCE))))
