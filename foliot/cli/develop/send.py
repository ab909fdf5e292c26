"""`foliot send`."""

import codecs
import os
import re
import uuid
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import parse_qsl, urlsplit

import click

from foliot.cli import instance
from foliot.common.environment import variable
from foliot.errors import StartupError
from foliot.workflows.model.display import one_line

if TYPE_CHECKING:
    from foliot.plugin import AuthMode, Delivery
    from foliot.workflows.model.trigger import Trigger

_TIMEOUT_SECONDS = 30
_MAX_REPLY_BYTES = 64 * 1024
_JSON = "application/json"
_FORM = "application/x-www-form-urlencoded"
_HEADER = re.compile(r"([A-Za-z0-9!#$%&'*+.^_`|~-]+):([^\x00-\x08\x0a-\x1f\x7f]*)")


def _read_headers(_: click.Context, __: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    headers = {}
    # Named by position, because a malformed one may be a bare secret.
    for position, line in enumerate(lines, 1):
        match = _HEADER.fullmatch(line)
        if match is None:
            raise click.BadParameter(f"header {position} must be 'Name: value', on one line")
        headers[match[1].lower()] = os.fsencode(match[2].strip()).decode("latin-1")
    return headers


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("payload", type=click.File("rb"))
@click.option(
    "--url",
    metavar="URL",
    help="Where to send it. One without a path gets the trigger's path.  "
    f"[default: FOLIOT_URL, a running foliot dev, or {instance.DEFAULT_URL}]",
)
@click.option(
    "-H",
    "--header",
    "headers",
    metavar="'NAME: VALUE'",
    multiple=True,
    callback=_read_headers,
    help="A header to add or replace. Repeatable.",
)
@click.option(
    "--private-key",
    "key_file",
    type=click.File("rb"),
    help="A PEM file, for a sender that signs with a private key.",
)
def send(
    file: Path,
    payload: BinaryIO,
    url: str | None,
    headers: dict[str, str],
    key_file: BinaryIO | None,
) -> None:
    """Deliver a payload as its real sender would.

    Signs PAYLOAD (- for standard input) and sends it to FILE's trigger. Secrets come from the
    environment variables that FILE names, or from the foliot dev that runs in this folder.
    """
    from foliot.extensions.registry import load_plugins
    from foliot.extensions.trigger_auth import (
        Verifier,
        key_owner,
        secret_names,
        secrets_from_environ,
    )
    from foliot.plugin import Headers, Refused
    from foliot.workflows.files import read_workflow_files

    modes = load_plugins().auth_modes
    workflow = read_workflow_files([file], modes)[0].workflow
    trigger = workflow.trigger
    if trigger is None:
        raise click.ClickException(f"workflow '{workflow.id}' has no trigger: block to send to")
    mode = modes[trigger.auth_mode]
    folders = (instance.instance_folder(), instance.instance_folder(file.parent))
    dev = next(filter(None, map(instance.running_dev, folders)), None)
    address = _address(url, dev.url if dev else instance.DEFAULT_URL, trigger.path)
    environ = {**(dev.secrets if dev and dev.answers_at(address) else {}), **os.environ}
    try:
        secrets = secrets_from_environ(workflow.id, mode, trigger.auth_options, environ)
    except StartupError as error:
        if all(name in environ for name in secret_names(trigger.auth_options).values()):
            raise
        raise click.ClickException(
            f"{error}. Set it to the server's secret, or send to a foliot dev that is running in "
            "this folder."
        ) from None

    delivery = _unsigned(address, mode, trigger, payload.read(), headers)
    key = dev.private_keys.get(key_owner(trigger)) if dev and dev.answers_at(address) else None
    if key_file:
        key = key_file.read().decode("utf-8-sig", "replace")
    verifier = Verifier(mode, trigger.auth_options, [secrets])
    try:
        proof = verifier.sign(delivery, key)
    except Refused as refusal:
        if key_file or not verifier.has_proof(delivery):
            raise click.ClickException(f"cannot sign the delivery: {refusal}") from None
        proof = {}  # The user has brought one, such as a token from the real issuer.
    signed = Headers({**delivery.headers, **Headers(proof), **headers})

    status, reply = _post(replace(delivery, headers=signed))
    text = one_line(reply.decode(errors="replace").strip(), _MAX_REPLY_BYTES)
    click.echo(f"{status} {text}".rstrip())
    if not 200 <= status < 300:
        raise click.exceptions.Exit(1)


def _address(given: str | None, default: str, trigger_path: str) -> str:
    """The URL exactly as it will be sent, since some modes sign it."""
    from foliot.egress.urls import read_url
    from foliot.plugin import Refused

    source = "FOLIOT_URL" if given is None else "--url"
    url = (variable(source) or default) if given is None else given
    try:
        parts = read_url(url)
    except Refused as refusal:
        raise click.ClickException(f"{source} {refusal}") from None
    if parts.authorization:
        raise click.ClickException(f"{source} must not contain credentials; pass them with -H")
    path, mark, query = parts.target.partition("?")
    if given is None or path == "/":
        path = path.rstrip("/") + trigger_path
    endpoint = parts.endpoint
    origin = str(endpoint).removesuffix(":443" if endpoint.scheme == "https" else ":80")
    return f"{origin}{path}{mark}{query}"


def _unsigned(
    url: str, mode: "AuthMode", trigger: "Trigger", body: bytes, given: dict[str, str]
) -> "Delivery":
    from foliot.plugin import Delivery, Headers

    headers = {"content-type": _media_type(mode, body)}
    # Made before signing, because a mode may sign the id.
    if trigger.dedup and trigger.dedup.id_from.segments[0] == "headers":
        headers[trigger.dedup.id_from.segments[1]] = str(uuid.uuid4())
    delivery = Delivery(
        method="POST" if "POST" in mode.methods else next(iter(mode.methods)),
        url=url,
        query=dict(parse_qsl(urlsplit(url).query, keep_blank_values=True)),
        headers=Headers(headers | given),
        body=body,
        received_at=datetime.now(UTC),
    )
    if delivery.media_type == _FORM:
        # What an editor adds around a form would end up in its first name and last value.
        return replace(delivery, body=body.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n"))
    return delivery


def _media_type(mode: "AuthMode", body: bytes) -> str:
    others = sorted(set(mode.media_types) - {_JSON})
    looks_like_json = body.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))
    return _JSON if _JSON in mode.media_types and (looks_like_json or not others) else others[0]


def _post(delivery: "Delivery") -> tuple[int, bytes]:
    import urllib3

    try:
        with urllib3.PoolManager(retries=False, timeout=_TIMEOUT_SECONDS) as http:
            response = http.urlopen(
                delivery.method,
                delivery.url,
                redirect=False,
                body=delivery.body,
                headers=dict(delivery.headers),
                preload_content=False,
            )
            with response:
                return response.status, response.read(_MAX_REPLY_BYTES)
    except urllib3.exceptions.HTTPError as error:
        raise click.ClickException(
            f"no reply from {delivery.url.partition('?')[0]}: "
            f"{one_line(str(error.__cause__ or error), 300)}. "
            "Start the server, or give its address with --url or FOLIOT_URL."
        ) from None
    except ValueError:
        # The error would quote the header, which may hold the secret.
        raise click.ClickException("a header holds text that HTTP cannot carry") from None
