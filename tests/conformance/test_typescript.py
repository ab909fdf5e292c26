"""The tests that are written in TypeScript: its JSON, its client, its types and its promises."""

import re

from tests.support.node import BUILT_TESTS, require_typescript
from tests.support.process import Process


def test_they_pass(server, tmp_path):
    require_typescript()
    app = server.new_app("typescript")
    env = {"FOLIOT_URL": server.url, "FOLIOT_APP": app.id, "FOLIOT_TOKEN": app.key}
    command = ["node", "--test", "--test-reporter=tap", *BUILT_TESTS.glob("*.test.js")]
    with Process(command, tmp_path, env=env) as node:
        failures = node.wait_for_log(r"# fail (\d+)")[1]
        assert (failures, node.wait_for_exit()) == ("0", 0), node.log
    assert re.search(r"# pass [1-9]", node.log)
