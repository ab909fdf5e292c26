import sys

import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a plugin out as pip would, and puts it on the path."""
    modules = []

    def install(source, module="acme", entry_point="acme"):
        folder = tmp_path / f"site-{module}"
        info = folder / f"{module}-1.2.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[foliot]\n{entry_point} = {module}\n")
        (folder / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(folder)
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)
