import { hasClerk, loadClerk } from "../lib/clerk.js";
import { h, render } from "../lib/dom.js";
import { beginSignIn, hasOidc, oidcLabel } from "../lib/oidc.js";
import { brand } from "../shell.js";
import { textField } from "../ui/fields.js";
import { button, muted, problem } from "../ui/parts.js";

const NOT_A_TOKEN = "A token has no spaces, and only ASCII characters. Copy it again.";
const NO_CLERK = "Clerk's sign-in could not be loaded. Reload the page, or use a token.";

export function showSignIn(root, { message, mayRetry, hasTriedClerk, withToken, withClerk }) {
  const retry = button("Try again", () => location.reload(), "link");
  const errors = h("div.errors", message && problem(message, " ", mayRetry && retry));
  const clerkArea = h("div.clerk", muted("Waiting for Clerk's sign-in…"));
  const token = textField("token", "Token", {
    type: "password",
    required: true,
    hint: "An operator token or a read-only token. It stays in this tab, and goes when you close it.",
  });
  let leaveClerk = () => {};

  async function onsubmit(event) {
    event.preventDefault();
    const given = (token.read() ?? "").replace(/^Bearer\s+/i, "");
    if (!/^[!-~]+$/.test(given)) return render(errors, problem(NOT_A_TOKEN));
    try {
      await withToken(given);
      leaveClerk();
    } catch (error) {
      render(errors, problem(error.message));
    }
  }

  function offer(clerk) {
    if (!clerkArea.isConnected) return;
    if (clerk.isSignedIn && !hasTriedClerk) return withClerk(clerk);
    render(clerkArea);
    // One that is still here was refused, and could not be signed out.
    const refusedId = clerk.session?.status === "active" ? clerk.session.id : null;
    const stopListening = clerk.addListener(({ session }) => {
      if (session?.status !== "active" || session.id === refusedId || !clerkArea.isConnected)
        return;
      leaveClerk();
      withClerk(clerk);
    });
    leaveClerk = () => {
      stopListening();
      clerk.unmountSignIn(clerkArea);
    };
    clerk.mountSignIn(clerkArea, { fallbackRedirectUrl: location.href });
  }

  document.title = "Sign in · Foliot";
  root.replaceChildren(
    h(
      "main.gate",
      brand(),
      errors,
      hasOidc && h("div.card.stack.padded", button(oidcLabel, beginSignIn, "primary")),
      hasClerk && clerkArea,
      h(
        "form.card.stack.padded",
        { onsubmit },
        h("h1", hasClerk || hasOidc ? "Or use a token" : "Sign in"),
        token.element,
        h(hasOidc ? "button" : "button.primary", { type: "submit" }, "Sign in"),
      ),
    ),
  );
  if (hasClerk) loadClerk().then(offer, () => render(clerkArea, problem(NO_CLERK)));
  else if (!hasOidc) token.control.focus();
}
