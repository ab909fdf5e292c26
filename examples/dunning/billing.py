"""Stands in for your mailer and for Stripe's API. It only prints, and every card is declined."""

from foliot_sdk import Fail, current_call


def mail(address: str, subject: str) -> None:
    print(f"mail to {address}: {subject}", flush=True)


def charge(invoice: str) -> None:
    # Give this to Stripe as the idempotency key. It stays the same if the call is tried again.
    print(f"charge {invoice} under the key {current_call().id}", flush=True)
    raise Fail("the card was declined")


def suspend(subscription: str) -> None:
    print(f"suspend {subscription}", flush=True)
