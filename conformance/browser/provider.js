// An OpenID provider for the tests: the oidc-provider package, behind a form that believes any name.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const form = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Login <input name="login"></label><button>Continue</button><button name="deny" value="true">Deny</button></form>`;

// Serves until it is closed, and gives its URL. The groups are by login.
export async function startProvider(clients, groups) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  // To a browser this name is another site than the registry's 127.0.0.1, as a real provider's is.
  const url = `http://localhost:${server.address().port}`;
  const provider = new Provider(url, {
    clients,
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    pkce: { required: () => true },
    claims: { openid: ["sub"], groups: ["groups"] },
    conformIdTokenClaims: false, // The scopes' claims go into the ID token.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, groups: groups[sub] }) }),
    // Everyone has consented.
    async loadExistingGrant({ oidc }) {
      const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
      grant.addOIDCScope("openid groups");
      await grant.save();
      return grant;
    },
  });
  const serve = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return serve(request, response);
    if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(form);
    const fields = new URLSearchParams(await text(request));
    const outcome = fields.has("deny") ? { error: "access_denied" } : { login: { accountId: fields.get("login") } };
    return provider.interactionFinished(request, response, outcome);
  });
  return { url, close: () => server.close().closeAllConnections() };
}
