// One workspace's members and invitations.

import { appPath, get, getAll, path, post, request } from "../../lib/api.js";
import { caller, ROLES, reloadCaller, workspaceName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { appLink, pageLink } from "../../lib/links.js";
import { inTurns } from "../../lib/pacing.js";
import { label } from "../../lib/words.js";
import { ask } from "../../ui/dialog.js";
import { choiceField, textField } from "../../ui/fields.js";
import {
  button,
  card,
  empty,
  heading,
  link,
  note,
  row,
  table,
  time,
  twoLines,
  warning,
} from "../../ui/parts.js";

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
    async submit(body) {
      const isTheirs = (member) => member.email?.toLowerCase() === body.email.toLowerCase();
      const member = (await getAll(`${address}/members`)).find(isTheirs);
      if (member) {
        throw new Error(
          `${nameOf(member)} is already a member, as ${member.role}. An invitation would not change that: use “Change role”.`,
        );
      }
      await post(`${address}/invitations`, body);
      return "The invitation is ready.";
    },
  });
}

/** The credentials of an app that still work, and that this member may have a copy of. */
async function knownTo({ actor }, { id }) {
  const app = await get(appPath(id));
  const [keys, history] = await Promise.all(
    ["keys", "audit"].map((list) => getAll(`${appPath(app.id)}/${list}`)),
  );
  const rotation = history.findIndex((entry) => entry.action === "signing_secret.rotate");
  const hasRevealed = history
    .slice(0, rotation < 0 ? undefined : rotation)
    .some((entry) => entry.action === "signing_secret.reveal" && entry.actor === actor);
  return [
    app.apiKeyBy === actor && "rotate the API key",
    app.apiKeyBy === null &&
      "rotate the API key if they registered the app, which is not on record",
    hasRevealed && "rotate the signing secret",
    ...keys.filter((key) => key.createdBy === actor).map((key) => `delete the key “${key.name}”`),
  ].filter(Boolean);
}

async function keysToRotate(workspaceId, member) {
  await reloadCaller();
  const apps = caller.apps.filter((app) => app.workspaceId === workspaceId);
  const lines = await inTurns(apps, async (app) => {
    const known = await knownTo(member, app);
    return known.length > 0 && h("li", link(appLink(app.id), app.name), `: ${known.join("; ")}`);
  });
  const content = lines.some(Boolean)
    ? warning("Keys that were shown to them go on working. Afterwards:", h("ul.plan", lines))
    : note("No key or signing secret that still works was shown to them here.");
  return { content };
}

function memberButtons(workspaceId, member) {
  const address = path`/workspaces/${workspaceId}`;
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
      intro: "Their sign-in no longer reaches this workspace's apps. Their account is left alone.",
      preview: () => keysToRotate(workspaceId, member),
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
    ["", (member) => memberButtons(id, member), "figure"],
  ];
  let members;
  const inviter = ({ invitedBy }) => {
    const member = members.find((each) => each.actor === invitedBy);
    return member ? nameOf(member) : invitedBy;
  };
  const invitationColumns = [
    [
      "Address",
      (each) => twoLines(each.email, [`From ${inviter(each)} · expires `, time(each.expiresAt)]),
    ],
    role,
    ["", (each) => button("Withdraw", () => withdraw(address, each)), "figure"],
  ];
  view.keepFresh(async () => {
    members = await getAll(`${address}/members`);
    const invitations = await getAll(`${address}/invitations`);
    if (!workspaceName(id)) await reloadCaller();
    const name = workspaceName(id) ?? id;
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
  });
}
