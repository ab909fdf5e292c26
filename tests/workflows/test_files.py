import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from foliot.cli import main
from foliot.errors import StartupError
from foliot.workflows.files import read_workflow_files
from tests.workflows.samples import MODES, ORDERS


def write(path, workflow_id):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"id": workflow_id, "steps": {"a": None}}))
    return path


def test_what_a_directory_yields(tmp_path):
    for name in ("a.yaml", "b.YML", "c.json", "d/workflow.yaml"):
        write(tmp_path / name, name[0])
    for name in (".e.yaml", ".f/workflow.yaml", "d/other.yaml", "d/g/workflow.yaml", "h.yaml~"):
        write(tmp_path / name, "skipped")
    (tmp_path / "payload.json").write_text('{"id": "evt_1", "trigger": "push", "a": {"steps": []}}')
    (tmp_path / "tsconfig.json").write_text("{ // not JSON\n}")
    (tmp_path / "link.yaml").symlink_to("a.yaml")

    files = read_workflow_files([tmp_path, tmp_path / "d" / ".." / "a.yaml"], MODES)

    assert [file.workflow.id for file in files] == ["a", "b", "c", "d"]
    assert files[0].source == (tmp_path / "a.yaml").read_bytes()


def test_every_problem_is_reported_at_once(tmp_path):
    write(tmp_path / "one.yaml", "same")
    write(tmp_path / "two.yaml", "same")
    (tmp_path / "broken.json").write_text('{"id": "b", "steps": {')
    (tmp_path / "loop.yaml").symlink_to("loop.yaml")
    (tmp_path / "empty").mkdir()
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(2**32)

    with pytest.raises(StartupError) as caught:
        read_workflow_files([tmp_path, tmp_path / "empty", tmp_path / "absent.yaml"], MODES)

    for expected in (
        "broken.json:\nInvalid workflow: not valid YAML or JSON",
        "huge.yaml:\nInvalid workflow: the file is over the limit of 256 KiB",
        "loop.yaml: cannot be read",
        f"two.yaml: the id 'same' is already used by {tmp_path}/one.yaml",
        "empty: this directory holds no workflow",
        "absent.yaml: cannot be read: No such file or directory",
    ):
        assert expected in str(caught.value)


def test_validate_refuses_a_bad_file(tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text(ORDERS.replace("ttl_minutes: 5", "ttl_minutes: 0"))
    result = CliRunner().invoke(main, ["validate", str(path)])
    assert result.exit_code == 1
    assert result.stderr == (
        f"Error: {path}:\nInvalid workflow: trigger/dedup/ttl_minutes must be >= 1 (line 13)\n"
    )


def test_validate_accepts_a_good_file_without_the_server(tmp_path):
    (tmp_path / "orders.yaml").write_bytes(ORDERS.encode())
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "foliot", "validate", "orders.yaml"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout == (
        "orders.yaml: valid (workflow 'fulfil-order', 5 steps, trigger at /stripe)\n"
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "ruamel.yaml" in imported
    assert not imported & {"flask", "gevent", "gunicorn", "peewee"}
    assert [path.name for path in tmp_path.iterdir()] == ["orders.yaml"]


def validate_triggers(folder, paths, *options):
    for name, path in paths.items():
        trigger = {"type": "webhook", "auth": {"mode": "none"}} | ({"path": path} if path else {})
        document = {"id": name, "trigger": trigger, "steps": {"a": None}}
        (folder / f"{name}.json").write_text(json.dumps(document))
    return CliRunner().invoke(main, ["validate", *options, str(folder)])


def test_validate_refuses_every_address_that_serve_would(tmp_path):
    paths = {"a": None, "b": "/a", "c": "/hooks/shop/in", "d": "/hooks/free", "metrics": None}
    result = validate_triggers(tmp_path, paths)
    assert (result.exit_code, result.stdout) == (1, "")
    collision, of_an_app, of_the_api = result.stderr.splitlines()
    assert collision == "Error: path collision on '/a' — workflow 'b' conflicts with 'a'"
    assert of_an_app.startswith("workflow 'c' cannot answer at '/hooks/shop/in'")
    assert of_the_api.startswith("workflow 'metrics' cannot answer at '/metrics'")


def test_validate_for_a_server_without_the_api(tmp_path):
    assert validate_triggers(tmp_path, {"a": "/runs/new"}, "--listen").exit_code == 0
    assert validate_triggers(tmp_path, {"b": "/runs/new"}, "--listen").exit_code == 1
