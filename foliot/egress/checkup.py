"""Judges handlers' addresses as a push would, and connects to none of them."""

from collections.abc import Iterator, Mapping, Sequence

import gevent
from gevent.pool import Pool

from foliot.common.findings import Finding
from foliot.egress.addresses import Address
from foliot.egress.guard import Guard
from foliot.egress.lookups import resolve_name
from foliot.egress.urls import Endpoint, read_url
from foliot.plugin import Refused

_LOOKUP_SECONDS = 5
_LOOKUPS_AT_ONCE = 32


def check_handlers(guard: Guard, urls: Mapping[str, str]) -> Iterator[Finding]:
    """`urls` is by app. A finding shows no more of a URL than its host and port."""
    findings = Pool(_LOOKUPS_AT_ONCE).imap(lambda url: _check(guard, url), urls.values())
    for app_id, finding in zip(urls, findings, strict=True):
        yield Finding(finding.level, f"{app_id}: {finding.text}")


def _check(guard: Guard, url: str) -> Finding:
    try:
        endpoint = read_url(url).endpoint
    except Refused as refusal:
        return Finding("problem", f"its handler URL {refusal}")
    try:
        addresses = _addresses(endpoint)
    except OSError as error:
        return Finding("warning", f"{endpoint} does not resolve: {error}")
    reasons = []
    for address in addresses:
        try:
            guard.check_address(endpoint, address)
        except Refused as refusal:
            reasons.append(refusal)
        else:
            return Finding("ok", f"{endpoint} is allowed ({address})")
    remedy = guard.remedy(endpoint, addresses)
    return Finding("problem", f"{endpoint} is not allowed: {reasons[0]}.{remedy}")


def _addresses(endpoint: Endpoint) -> Sequence[Address]:
    if endpoint.literal is not None:
        return [endpoint.literal]
    with gevent.Timeout(_LOOKUP_SECONDS, OSError(f"no answer in {_LOOKUP_SECONDS} s")):
        return resolve_name(endpoint.host, endpoint.port)
