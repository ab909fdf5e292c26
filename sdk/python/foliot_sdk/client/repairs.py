"""Repairing one run."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict, Unpack

from foliot_sdk.client.routes import route
from foliot_sdk.client.runs import RunRoutes
from foliot_sdk.client.transport import members
from foliot_sdk.errors import FoliotError, Unreachable
from foliot_sdk.replies import CallRef, Repaired

Items = int | list[int] | Literal["failed"]


class RepairOptions(TypedDict, total=False):
    reason: str | None
    dry_run: bool


class RepairRoutes(RunRoutes):
    @route
    def cancel_run(
        self, run_id: str, *, undo: bool | None = None, **options: Unpack[RepairOptions]
    ) -> Repaired:
        """With `undo=False` the run ends at once, and no more of its work is undone."""
        return self._repair("POST", run_id, "cancel", undo=undo, **options)

    @route
    def redrive_run(
        self,
        run_id: str,
        *,
        version: int | Literal["latest"] | None = None,
        drop_signals: bool | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair(
            "POST", run_id, "redrive", version=version, drop_signals=drop_signals, **options
        )

    @route
    def rewind_run(
        self,
        run_id: str,
        step: str,
        *,
        index: int | None = None,
        call: CallRef | None = None,
        drop_signals: bool | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair(
            "POST",
            run_id,
            "rewind",
            step=step,
            index=index,
            call=_ref(call),
            drop_signals=drop_signals,
            **options,
        )

    @route
    def skip_step(
        self,
        run_id: str,
        step: str,
        output: Any = None,
        *,
        index: Items | None = None,
        call: CallRef | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair(
            "POST",
            run_id,
            "skip",
            step=step,
            output=output,
            index=index,
            call=_ref(call),
            **options,
        )

    @route
    def edit_state(
        self,
        run_id: str,
        patch: Mapping[str, Any],
        *,
        state_version: int | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair(
            "PATCH", run_id, "state", patch=patch, state_version=state_version, **options
        )

    @route
    def purge_run(self, run_id: str, *, deliveries: bool | None = None) -> None:
        self.request("DELETE", self._in_app("runs", run_id), json=members(deliveries=deliveries))

    def _repair(self, method: str, run_id: str, action: str, **body: Any) -> Repaired:
        path, is_dry = self._in_app("runs", run_id, action), bool(body.get("dry_run"))
        repaired: Repaired = self.request(method, path, json=members(**body), repeatable=is_dry)
        try:
            # An output that only a dry run has made is stored nowhere, and keeps its marker.
            if not self._fetch_omitted(repaired["run"]) and not is_dry:
                repaired["run"] = self.get_run(run_id)
        except FoliotError as error:
            if is_dry:
                raise
            # An ApiError would say that the repair was refused, and invite a second one.
            raise Unreachable(
                f"The repair was made, but the run's outputs could not be read: {error}"
            ) from error
        return repaired


def _ref(call: CallRef | None) -> CallRef | None:
    """So that an item of `list_calls` can be passed as it is."""
    return call and {"name": call["name"], "n": call["n"]}
