"""`foliot workspaces`."""

import click

from foliot.cli import times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, path

_ROLES = click.Choice(["viewer", "operator", "owner"])
_COLUMNS: Columns = {
    "WORKSPACE": lambda workspace: workspace["id"],
    "MEMBERS": lambda workspace: workspace["memberCount"],
    "OWNERS": lambda workspace: workspace["ownerCount"],
    "APPS": lambda workspace: workspace["appCount"],
    "NAME": lambda workspace: workspace["name"],
}
_MEMBER_COLUMNS: Columns = {
    "USER": lambda member: member["userId"],
    "ROLE": lambda member: member["role"],
    "EMAIL": lambda member: member["email"],
    "SIGNS IN AT": lambda member: member.get("issuer"),
    "NAME": lambda member: member["name"],
}
_INVITATION_COLUMNS: Columns = {
    "INVITATION": lambda invitation: invitation["id"],
    "EMAIL": lambda invitation: invitation["email"],
    "ROLE": lambda invitation: invitation["role"],
    "EXPIRES": lambda invitation: times.relative(invitation["expiresAt"]),
}

_one_workspace = options.together(api_command(app_option=False), click.argument("workspace"))


@click.group()
def workspaces() -> None:
    """Workspaces, their members and invitations."""


@workspaces.command("list")
@api_command(app_option=False)
@click.option("--needs-owner", is_flag=True, help="Only those that have no owner.")
@options.paged
def list_workspaces(api: Api, needs_owner: bool, limit: int | None) -> None:
    """List workspaces, oldest first."""
    api.report_list("/workspaces", _COLUMNS, "No workspaces.", limit, needsOwner=needs_owner)


@workspaces.command()
@api_command(app_option=False)
@click.argument("name")
@click.option("--owner", metavar="EMAIL", required=True, help="Whom to invite as its owner.")
def create(api: Api, name: str, owner: str) -> None:
    """Make a workspace, and print its id."""
    made = api.send("POST", "/workspaces", {"name": name, "ownerEmail": owner})
    api.report(made, made["id"])


@workspaces.command()
@_one_workspace
@options.paged
def members(api: Api, workspace: str, limit: int | None) -> None:
    """List a workspace's members."""
    api.report_list(path("workspaces", workspace, "members"), _MEMBER_COLUMNS, "No members.", limit)


@workspaces.command("set-role")
@_one_workspace
@click.argument("user")
@click.argument("role", type=_ROLES)
def set_role(api: Api, workspace: str, user: str, role: str) -> None:
    """Change a member's role."""
    member = api.send("PUT", path("workspaces", workspace, "members", user, "role"), {"role": role})
    api.report(member, f"{member['email'] or user} now has the {role} role.")


@workspaces.command("remove-member")
@_one_workspace
@click.argument("user")
@options.yes
def remove_member(api: Api, workspace: str, user: str, yes: bool) -> None:
    """Remove a member."""
    asking.confirm(f"Remove {user} from {workspace}?", yes)
    api.send("DELETE", path("workspaces", workspace, "members", user))
    api.report({"userId": user, "deleted": True}, f"Removed {user}.")


@workspaces.command()
@_one_workspace
@click.argument("email")
@click.option("--role", type=_ROLES, required=True)
def invite(api: Api, workspace: str, email: str, role: str) -> None:
    """Let whoever signs in with EMAIL join. No email is sent."""
    body = {"email": email, "role": role}
    made = api.send("POST", path("workspaces", workspace, "invitations"), body)
    api.report(made, f"{made['email']} can join until {times.moment(made['expiresAt'])}.")


@workspaces.command()
@_one_workspace
@options.paged
def invitations(api: Api, workspace: str, limit: int | None) -> None:
    """List the invitations that can still be used."""
    address = path("workspaces", workspace, "invitations")
    api.report_list(address, _INVITATION_COLUMNS, "No invitations.", limit)


@workspaces.command()
@_one_workspace
@click.argument("invitation")
def withdraw(api: Api, workspace: str, invitation: str) -> None:
    """Withdraw an invitation."""
    api.send("DELETE", path("workspaces", workspace, "invitations", invitation))
    api.report({"id": invitation, "deleted": True}, f"Withdrew {invitation}.")
