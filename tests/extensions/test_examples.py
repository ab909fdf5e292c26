import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_plugins_install_load_and_pass_their_own_tests(tmp_path):
    site = tmp_path / "site"
    environ = {**os.environ, "PYTHONPATH": str(site)}

    def python(*arguments):
        command = [sys.executable, "-m", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environ, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # Copied, because pip builds in the folder that it is given.
    copies = [
        shutil.copytree(EXAMPLES / name, tmp_path / name)
        for name in ("twilio-plugin", "allowed-hosts-plugin")
    ]
    python("pip", "install", "--no-deps", "--target", site, *copies)

    listing = python("foliot", "plugins")
    assert re.search(r"auth mode +twilio +foliot-twilio 1.0.0", listing)
    assert re.search(r"egress policy +allowed_hosts +foliot-allowed-hosts 1.0.0", listing)
    python("pytest", "--rootdir", tmp_path, *(copy / "tests" for copy in copies))

    readme = (EXAMPLES / "twilio-plugin" / "README.md").read_text()
    (tmp_path / "sms.yaml").write_text(re.findall(r"```yaml\n(.*?)```", readme, re.DOTALL)[0])
    python("foliot", "validate", "sms.yaml")
