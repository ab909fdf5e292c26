"""The dunning example as its README runs it: `foliot dev`, and the commands beside it."""

import json
import shutil

from tests.cli.commands import Commands
from tests.support.process import REPO, Process, foliot


def test_a_failed_invoice_that_is_then_paid(tmp_path, monkeypatch):
    folder = shutil.copytree(REPO / "examples" / "dunning", tmp_path / "dunning")
    # A sender with a private key, for which `foliot dev` makes up the pair.
    trigger = {"type": "webhook", "auth": {"mode": "discord", "secret_from": "DISCORD_KEY"}}
    chat = {"id": "chat", "trigger": trigger, "steps": {"nap": {"sleep": {"seconds": 0}}}}
    (folder / "chat.yaml").write_text(json.dumps(chat))
    monkeypatch.chdir(folder)
    cli = Commands()
    with Process(foliot("dev", "--port", 0), folder) as dev:
        dev.wait_for_log("Serving receipt")
        assert cli("send workflow.yaml payload.json").stdout.startswith("202")
        [run] = cli.json("runs list --label invoice:in_1 --label subscription:sub_1")
        assert cli.json("runs list --label invoice:in_2") == []

        reply = json.loads(cli("send workflow.yaml paid.json").stdout.partition(" ")[2])
        assert [each["status"] for each in reply["results"]] == ["applied", "accepted"]
        dev.wait_for_log("Thank you for paying invoice in_1")
        cli("runs watch", run["id"])
        assert cli.json("runs show", run["id"])["steps"]["collect"]["output"] == "paid"
        assert "invoice:in_1, subscription:sub_1" in cli("runs show", run["id"]).stdout

        [applied] = cli.json("deliveries list --event-id in_1 --outcome applied")
        replay = cli.json("deliveries replay", applied["id"])
        assert f"{replay['id']} (deduplicated)" in cli("deliveries show", applied["id"]).stdout
        assert cli("send chat.yaml -", input='{"type": 2}').stdout == '200 {"type":5}\n'
