"""`foliot deploy`."""

from collections import Counter
from pathlib import Path

import click

from foliot.cli import terminal
from foliot.cli.client import options
from foliot.cli.client.api import Api, api_command
from foliot.cli.client.exits import Exit, Stop
from foliot.common.jsontext import Json
from foliot_sdk import ApiError

_STYLES = {"created": "green", "updated": "yellow", "deleted": "red", "unchanged": "dim"}


@click.command()
@api_command()
@click.argument("paths", nargs=-1, required=True, metavar="DIR...", type=Path)
@click.option("--prune", is_flag=True, help="Delete the app's other workflows.")
@options.dry_run
def deploy(api: Api, paths: tuple[Path, ...], prune: bool, dry_run: bool) -> None:
    """Register a folder's workflows: all of them, or none."""
    from foliot.workflows.files import read_texts, shown

    # The server judges the files, with the plugins that it has.
    texts = {shown(path): text for path, text in read_texts(paths).items()}
    body = {"files": list(texts.values()), "prune": prune, "dryRun": dry_run}
    try:
        deployed = api.client.request("PUT", api.in_app("workflows"), json=body, repeatable=True)
    except ApiError as error:
        faults = [
            f"{name}: {fault}"
            for index, name in enumerate(texts)
            for fault in error.fields.get(f"files.{index}", ())
        ]
        if not faults:
            raise
        raise Stop("\n".join(["Nothing was changed.", *faults]), Exit.REFUSED) from None
    items = deployed["items"]
    table = terminal.table(["WORKFLOW", "CHANGE", "VERSION", "TRIGGER"], map(_row, items))
    api.report(deployed, *table, _summary(api, items, dry_run))
    # The reply has the files in their order, and then what was deleted.
    for name, item in zip(texts, [] if api.as_json else items, strict=False):
        for warning in item["warnings"]:
            terminal.show(f"Warning: {name}: {warning}", stderr=True)


def _row(item: Json) -> list[terminal.Cell]:
    change = terminal.text(item["change"], _STYLES.get(item["change"], ""))
    return [item["id"], change, item["version"], item["triggerPath"]]


def _summary(api: Api, items: list[Json], dry_run: bool) -> str:
    counts = Counter(item["change"] for item in items)
    listed = ", ".join(f"{counts[change]} {change}" for change in _STYLES if counts[change])
    if dry_run:
        return f"A dry run, so nothing was changed. {api.app} would have {listed}."
    return f"Deployed to {api.app}: {listed}."
