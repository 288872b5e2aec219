import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from channelkit_backends.local import Ledger

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def restore(release, home):
    """Makes a fixture the data folder, with its ledger's clock `later` seconds past its last block.

    So no test depends on the date on which it runs.
    """

    def copy(name, later=10 * 365 * 86_400):
        shutil.copytree(release / name, home)
        for path in home.rglob("ledger.sqlite"):
            with closing(Ledger(path, clock=lambda: 0)) as stopped, closing(Ledger(path)) as ledger:
                ledger._db.execute(
                    "UPDATE chain SET skipped = ?", (stopped.now() + later - int(time.time()),)
                )
        return home

    return copy
