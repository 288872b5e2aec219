"""Running generated JavaScript under Node."""

import json
import shutil
import subprocess


def run_node(folder, source):
    """The JSON that the module `source` prints."""
    node = shutil.which("node")
    assert node, "Node is not on PATH"
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "main.js").write_text(source)
    done = subprocess.run(
        [node, "main.js"], cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)
