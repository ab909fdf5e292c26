"""An OpenID provider on loopback that can be made to misbehave, and a browser without a page.

tests/console/test_oidc.py has a real provider and a real browser.
"""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import suppress
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt

from tests.access.clerk import ABSENT, private_key
from tests.support.client import Client

CLIENT_ID = "foliot"
CLIENT_SECRET = "the client's secret: 100% + more"
DISCOVERY = "/.well-known/openid-configuration"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def without_absent(members):
    return {name: value for name, value in members.items() if value is not ABSENT}


class Issuer:
    """It takes a code any number of times, so that refusing a replay is left to Foliot."""

    def __init__(self):
        self.asked = []
        self.secrets = [CLIENT_SECRET]
        """Everything that it has handed out or been shown in confidence."""
        self.troubles = {}
        """By path: the status and body to answer with."""
        self.document = {}
        """Changes to the discovery document."""
        self.key = "first"
        self._grants = {}
        issuer = self

        class Requests(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.asked.append(self.path)
                sent = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
                status, body = issuer.troubles.get(self.path) or issuer._answer(
                    self.path, self.headers["Authorization"] or "", dict(parse_qsl(sent))
                )
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("Content-Length", len(body))
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Requests)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environ = {
            "FOLIOT_OIDC_ISSUER": self.url,
            "FOLIOT_OIDC_CLIENT_ID": CLIENT_ID,
            "FOLIOT_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def authorize(self, url, subject, *, userinfo=None, sign=None, **changes):
        """The query that it sends the browser back with. `changes` are to the ID token."""
        asked, now, code = query_of(url), int(time.time()), secrets.token_urlsafe()
        claims = {
            "iss": self.url,
            "sub": subject,
            "aud": CLIENT_ID,
            "iat": now,
            "exp": now + 300,
            "nonce": asked["nonce"],
            "name": f"Person {subject}",
            "email": f"{subject}@example.com",
            "email_verified": True,
        }
        sign = sign or (lambda claims: jwt.encode(claims, private_key(self.key), "RS256"))
        id_token = sign(without_absent(claims | changes))
        self._grants[code] = asked, id_token, {"sub": subject} | (userinfo or {})
        self.secrets += [code, id_token, asked["state"], asked["nonce"]]
        return {"code": code, "state": asked["state"], "iss": self.url}

    def _answer(self, path, authorization, form):
        if path.endswith(DISCOVERY):
            document = {
                "issuer": self.url,
                "authorization_endpoint": f"{self.url}/authorize?tenant=one",
                "token_endpoint": f"{self.url}/token",
                "userinfo_endpoint": f"{self.url}/userinfo",
                "jwks_uri": f"{self.url}/keys",
                "authorization_response_iss_parameter_supported": True,
            }
            return 200, without_absent(document | self.document)
        if path == "/keys":
            public = private_key(self.key).public_key()
            key = jwt.algorithms.RSAAlgorithm.to_jwk(public, as_dict=True) | {"kid": self.key}
            return 200, {"keys": [key]}
        if path == "/userinfo":
            return 200, self._grants[authorization.removeprefix("Bearer access-")][2]
        return self._redeem(authorization, form)

    def _redeem(self, authorization, form):
        if "token_endpoint_auth_methods_supported" in self.document:
            client = [form.get("client_id"), form.get("client_secret")]
        else:
            pair = base64.b64decode(authorization.removeprefix("Basic ")).decode()
            client = [unquote_plus(part) for part in pair.split(":")]
        if client != [CLIENT_ID, CLIENT_SECRET]:
            return 401, {"error": "invalid_client", "error_description": str(client)}
        asked, id_token, _ = self._grants[form["code"]]
        self.secrets.append(form["code_verifier"])
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        if (challenge, form["redirect_uri"]) != (asked["code_challenge"], asked["redirect_uri"]):
            return 400, {"error": "invalid_grant", "error_description": form["code"]}
        return 200, {"id_token": id_token, "access_token": f"access-{form['code']}"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Browser(Client):
    """Keeps cookies, and sends the headers that the console's page would."""

    def __init__(self, foliot, issuer, origin="http://localhost"):
        super().__init__(self._with_cookies, None)
        self.foliot, self.issuer, self.origin = foliot, issuer, origin
        self.cookies = {}

    def _with_cookies(self, method, path, headers, body):
        usual = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        usual |= {} if method == "GET" else {"Origin": self.origin}
        answer = self.foliot._send(method, path, without_absent(usual | headers), body)
        for line in answer.headers.getlist("Set-Cookie"):
            [cookie] = SimpleCookie(line).values()
            self.cookies.pop(cookie.key, None)
            if cookie.value:
                self.cookies[cookie.key] = cookie.value
                self.issuer.secrets.append(cookie.value)
        return answer

    def copy(self, **changes):
        twin = Browser(self.foliot, self.issuer, self.origin)
        vars(twin).update({"cookies": dict(self.cookies)} | changes)
        return twin

    def begin(self, **query):
        """Where it is sent."""
        return self._follow(f"/console/oidc/sign-in?{urlencode(query)}")

    def come_back(self, answer):
        """Why the sign-in failed, or None."""
        self.location = self._follow(f"/console/oidc/callback?{urlencode(without_absent(answer))}")
        return query_of(self.location).get("signInFailed")

    def sign_in(self, subject, **changes):
        return self.come_back(self.issuer.authorize(self.begin(), subject, **changes))

    def sign_out(self):
        return self.post("/console/oidc/sign-out")

    def roles(self):
        return {w["id"]: w["role"] for w in self.get("/me").expect(200)["workspaces"]}

    def _follow(self, address):
        answer = self.get(address)
        assert answer.status == 303, answer.body
        return answer.headers["Location"]
