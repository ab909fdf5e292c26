"""People who sign in, and how they come to belong to workspaces."""

from peewee import BigIntegerField, BooleanField, CompositeKey, ForeignKeyField, TextField

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index, one_of
from foliot.store.models.tenants import Workspace

ROLES = ("viewer", "operator", "owner")


class Person(Table):
    id = TextField(primary_key=True)
    issuer = TextField()
    subject = TextField()
    name = EscapedTextField(null=True)
    email = EscapedTextField(null=True)
    profile_at = BigIntegerField()  # When the name and email were true, by the provider's clock.
    address_digests = TextField()  # Space-separated; those last reported as verified.


add_index(Person, "person_identity", "issuer subject", unique=True)


class DeletedAccount(Table):
    """Keeps a session token that outlives its account from bringing the person back."""

    issuer = TextField()
    subject = TextField()

    class Meta:
        primary_key = CompositeKey("issuer", "subject")


class BrowserSession(Table):
    """Of someone whom this server signed in itself."""

    cookie_hash = TextField(primary_key=True)
    person = ForeignKeyField(Person, index=False, on_delete="CASCADE")
    attempt = TextField(unique=True)  # Names the sign-in that began it, which can begin no other.
    is_open = BooleanField()  # Until they sign out.
    expires_at = BigIntegerField()


add_index(BrowserSession, "browser_session_by_person", "person")
add_index(BrowserSession, "browser_session_by_expiry", "expires_at")


class Membership(Table):
    workspace = ForeignKeyField(Workspace, index=False)
    workspace_id: str
    person = ForeignKeyField(Person, index=False)
    person_id: str
    role = TextField(constraints=one_of("role", *ROLES))
    joined_at = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("workspace", "person")


add_index(Membership, "membership_by_person", "person")


class Invitation(Table):
    """Deleted once it is used, withdrawn or void."""

    id = TextField(primary_key=True)
    workspace = ForeignKeyField(Workspace, index=False)
    workspace_id: str
    email = EscapedTextField()
    address_digest = TextField()
    role = TextField(constraints=one_of("role", *ROLES))
    invited_by = TextField()  # An actor.
    created_at = BigIntegerField()
    expires_at = BigIntegerField()


add_index(Invitation, "invitation_address", "address_digest workspace", unique=True)
add_index(Invitation, "invitation_by_workspace", "workspace created_at")
