// One workspace's members and invitations.

import { getAll, path, post, request } from "../../lib/api.js";
import { ROLES } from "../../lib/caller.js";
import { pageLink } from "../../lib/links.js";
import { label } from "../../lib/words.js";
import { ask } from "../../ui/dialog.js";
import { choiceField, textField } from "../../ui/fields.js";
import { button, card, empty, heading, row, table, time, twoLines } from "../../ui/parts.js";
import { workspacesInReach } from "./page.js";

const nameOf = (member) => member.name ?? member.email ?? member.userId;

function roleField(value) {
  const hint =
    "A viewer reads. An operator also starts and repairs runs. An owner also manages credentials and members.";
  return choiceField(
    "role",
    "Role",
    ROLES.map((role) => [role, label(role)]),
    { value, hint },
  );
}

function invite(address) {
  ask({
    title: "Invite someone",
    verb: "Invite",
    intro:
      "They join by signing in with this verified address within 14 days. No email is sent, so tell them yourself.",
    fields: [textField("email", "Email", { type: "email", required: true }), roleField("viewer")],
    submit: (body) => post(`${address}/invitations`, body).then(() => "The invitation is ready."),
  });
}

function memberButtons(address, member) {
  const memberPath = address + path`/members/${member.userId}`;
  const changeRole = () =>
    ask({
      title: `Role of ${nameOf(member)}`,
      verb: "Save role",
      fields: [roleField(member.role)],
      submit: (body) =>
        request("PUT", `${memberPath}/role`, body).then(() => "The role was changed."),
    });
  const remove = () =>
    ask({
      title: `Remove ${nameOf(member)}`,
      verb: "Remove member",
      intro: "They lose access to this workspace's apps at once. Their account is left alone.",
      isDangerous: true,
      submit: () => request("DELETE", memberPath).then(() => "They were removed."),
    });
  return row(button("Change role", changeRole), button("Remove", remove));
}

function withdraw(address, invitation) {
  ask({
    title: "Withdraw invitation",
    intro: `${invitation.email} will not be able to join.`,
    submit: () =>
      request("DELETE", address + path`/invitations/${invitation.id}`).then(
        () => "It was withdrawn.",
      ),
  });
}

export function showWorkspace(view, id) {
  const address = path`/workspaces/${id}`;
  const role = ["Role", (each) => label(each.role), "w-short"];
  const memberColumns = [
    ["Member", (member) => twoLines(nameOf(member), member.email)],
    role,
    ["", (member) => memberButtons(address, member), "figure"],
  ];
  const invitationColumns = [
    [
      "Address",
      (each) => twoLines(each.email, [`From ${each.invitedBy} · expires `, time(each.expiresAt)]),
    ],
    role,
    ["", (each) => button("Withdraw", () => withdraw(address, each)), "figure"],
  ];
  view.keepFresh(
    async () => {
      const [members, invitations, workspaces] = await Promise.all([
        getAll(`${address}/members`),
        getAll(`${address}/invitations`),
        workspacesInReach(),
      ]);
      const name = workspaces.find((each) => each.id === id)?.name ?? id;
      view.draw(
        name,
        heading(name, {
          trail: [["Settings", pageLink("settings")]],
          actions: button("Invite someone", () => invite(address), "primary"),
        }),
        card(
          "Members",
          members.length
            ? table(memberColumns, members)
            : empty(
                "No members yet",
                "People appear here once they sign in with an invited address.",
              ),
        ),
        card(
          "Invitations",
          invitations.length
            ? table(invitationColumns, invitations)
            : empty(
                "No open invitations",
                "People join only by invitation.",
                `foliot workspaces invite ${id} EMAIL --role viewer`,
              ),
        ),
      );
    },
    () => 30_000,
  );
}
