// A real OpenID provider on loopback. It prints its issuer, and then reads the client's redirect URI.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

// To a browser this is another site than 127.0.0.1, which another port would not be.
const server = createServer().listen(0, "127.0.0.2");
await once(server, "listening");
const issuer = `http://127.0.0.2:${server.address().port}`;
console.log(`issuer ${issuer}`);
const redirectUri = String(await once(process.stdin, "data")).trim();

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Provider(issuer, {
  clients: [
    { client_id: "foliot", client_secret: process.env.CLIENT_SECRET, redirect_uris: [redirectUri] },
  ],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name"] },
  cookies: { keys: [randomUUID()] },
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  // Its own pages load fonts from the internet.
  features: { devInteractions: { enabled: false } },
  renderError: (context, fault) => {
    context.body = fault;
  },
  findAccount: (_context, sub) => ({
    accountId: sub,
    claims: () => ({
      sub,
      name: `The ${sub}`,
      email: `${sub}@example.com`,
      email_verified: sub !== "unverified",
    }),
  }),
});
// So that the test can look for them in Foliot's log.
provider.on("grant.success", ({ body, oidc: { params } }) => {
  console.log("secrets", body.id_token, body.access_token, params.code, params.code_verifier);
});

async function logIn(request, response) {
  const query = new URL(request.url, issuer).searchParams;
  const accountId = query.get("login");
  if (query.has("cancel")) {
    return provider.interactionFinished(request, response, { error: "access_denied" });
  }
  if (!accountId) {
    response.setHeader("Content-Type", "text/html");
    return response.end(`<form><label>Login <input name="login"></label>
      <button>Continue</button><button name="cancel">Cancel</button></form>`);
  }
  const grant = new provider.Grant({ accountId, clientId: "foliot" });
  grant.addOIDCScope("openid email profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on("request", (request, response) =>
  (request.url.startsWith("/interaction/") ? logIn : answer)(request, response),
);
console.log("ready");
