"""Deliveries, and the secrets that prove them."""

from collections.abc import Iterator
from typing import TypedDict, Unpack, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import (
    Delivery,
    DeliverySummary,
    TriggerSecret,
)


class DeliveryFilter(TypedDict, total=False):
    workflow: str | None
    outcome: str | None
    run_id: str | None
    event_id: str | None
    replay_of: str | None


class TriggerRoutes(Transport):
    @route
    def set_trigger_secret(
        self,
        name: str,
        value: str,
        *,
        rollover_seconds: int | None = None,
        reason: str | None = None,
    ) -> None:
        body = members(value=value, rollover_seconds=rollover_seconds, reason=reason)
        self.request("PUT", self._in_app("trigger-secrets", name), json=body)

    @listing
    def list_trigger_secrets(self) -> Iterator[TriggerSecret]:
        return self.pages(self._in_app("trigger-secrets"))

    @route
    def delete_trigger_secret(self, name: str, *, reason: str | None = None) -> None:
        self.request("DELETE", self._in_app("trigger-secrets", name), json=members(reason=reason))

    @listing
    def list_deliveries(self, **filters: Unpack[DeliveryFilter]) -> Iterator[DeliverySummary]:
        return self.pages(self._in_app("deliveries"), members(**filters))

    @listing
    def list_all_deliveries(self, **filters: Unpack[DeliveryFilter]) -> Iterator[DeliverySummary]:
        """Of every app in the credential's reach."""
        return self.pages("/deliveries", members(**filters))

    @route
    def get_delivery(self, delivery_id: str) -> Delivery:
        return cast(Delivery, self.request("GET", self._in_app("deliveries", delivery_id)))

    @route
    def replay_delivery(self, delivery_id: str) -> DeliverySummary:
        path = self._in_app("deliveries", delivery_id, "replay")
        return cast(DeliverySummary, self.request("POST", path))

    @route
    def delete_delivery(self, delivery_id: str) -> None:
        self.request("DELETE", self._in_app("deliveries", delivery_id))
