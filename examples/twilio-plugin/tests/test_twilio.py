import hashlib
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from foliot_twilio import FORM, HEADER, Twilio
from twilio.request_validator import RequestValidator
from twilio.twiml.messaging_response import MessagingResponse
from werkzeug.datastructures import MultiDict

from foliot.plugin import Refused, Reply
from foliot.plugin_kit import AuthModeTests, make_delivery

TOKEN = "0123456789abcdef0123456789abcdef"
URL = "https://foliot.example/sms?team=a%20b"
FIELDS = [("To", "+1555"), ("Body", "Zoë & co"), ("Tag", "b"), ("Tag", "a"), ("City", "")]
JSON = b'{"status": "sent"}'
JSON_URL = f"{URL}&bodySHA256={hashlib.sha256(JSON).hexdigest()}"


class TestForm(AuthModeTests):
    mode = Twilio()
    content_type = FORM
    body = b"From=%2B1555&Body=yes"
    tampered_body = b"From=%2B1555&Body=no"
    expected_reply = Reply(str(MessagingResponse()).encode(), 200, "text/xml")


class TestJson(AuthModeTests):
    mode = Twilio()
    url = JSON_URL
    body = JSON


def signed_by_twilio(url, fields=()):
    return {HEADER: RequestValidator(TOKEN).compute_signature(url, MultiDict(fields))}


def form(headers, url=URL):
    return make_delivery(urlencode(FIELDS).encode(), headers, url=url, content_type=FORM)


def verify(delivery):
    return Twilio().verify(delivery, {}, {"secret": TOKEN})


@pytest.mark.parametrize("signed_url", [URL, URL.replace(".example", ".example:443")])
def test_a_form_signed_by_twilios_library_verifies(signed_url):
    delivery = form(signed_by_twilio(signed_url, FIELDS))
    verify(delivery)
    assert Twilio().parse(delivery) == {
        "To": "+1555",
        "Body": "Zoë & co",
        "Tag": ["b", "a"],
        "City": "",
    }


def test_json_signed_by_twilios_library_verifies():
    delivery = make_delivery(JSON, signed_by_twilio(JSON_URL), url=JSON_URL)
    verify(delivery)
    assert Twilio().parse(delivery) == {"status": "sent"}


def test_twilios_library_accepts_what_the_mode_signs():
    signature = Twilio().sign(form({}), {}, {"secret": TOKEN})[HEADER]
    assert RequestValidator(TOKEN).validate(URL, MultiDict(FIELDS), signature)


@pytest.mark.parametrize("url", [URL + "c", "https://other.example/sms", "https://[bad/sms"])
def test_another_url_is_refused(url):
    genuine = form(signed_by_twilio(URL, FIELDS))
    with pytest.raises(Refused):
        verify(replace(genuine, url=url))


def test_json_that_the_url_does_not_vouch_for_is_refused():
    with pytest.raises(Refused, match="bodySHA256"):
        verify(make_delivery(JSON, signed_by_twilio(URL), url=URL))


@pytest.mark.parametrize(
    "body", [b"a=\xff", b"a=%ff", b"a=1&" * 2000], ids=["raw", "coded", "long"]
)
def test_an_unreadable_form_is_refused(body):
    with pytest.raises(Refused, match="not a UTF-8 form"):
        verify(make_delivery(body, {HEADER: "x"}, content_type=FORM))
