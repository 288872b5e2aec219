import sqlite3
from contextlib import closing

import pytest

from channelkit.errors import Rejected, StorageError, UsageError
from channelkit_backends.local import Ledger, LocalBackend

ADDRESS = bytes(20)


def test_two_connections_share_a_file(tmp_path):
    path = tmp_path / "ledger.sqlite"
    with closing(Ledger(path)) as one, closing(Ledger(path)) as other:
        marker = other.head().marker
        one.faucet(ADDRESS, 5)
        assert (other.balance(ADDRESS), other.domain) == (5, one.domain)
        assert other.head().marker != marker
    assert path.stat().st_mode & 0o077 == 0


def test_each_ledger_is_its_own_network(ledger):
    with closing(Ledger()) as other:
        assert other.domain != ledger.domain


def test_time_never_runs_behind_the_newest_block():
    clock = [1_000]
    with closing(Ledger(clock=lambda: clock[0])) as ledger:
        ledger.faucet(ADDRESS, 1)
        clock[0] = 10
        assert ledger.now() == 1_000


def test_only_blocks_that_are_not_final_are_undone():
    clock = [1_000]
    with closing(Ledger(clock=lambda: clock[0], finality_seconds=3)) as ledger:
        ledger.faucet(ADDRESS, 1)
        clock[0] += 3
        ledger.faucet(ADDRESS, 10)
        marker = ledger.head().marker
        ledger.reorganise()
        assert ledger.balance(ADDRESS) == 1
        ledger.faucet(ADDRESS, 100)
        assert ledger.head().marker != marker


@pytest.mark.parametrize(("address", "amount"), [(bytes(32), 1), (ADDRESS, -1), (ADDRESS, 2**64)])
def test_the_faucet_refuses_nonsense(ledger, address, amount):
    with pytest.raises(Rejected):
        ledger.faucet(address, amount)


def test_another_kind_of_file_is_left_untouched(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a ledger\n" * 100)
    with pytest.raises(StorageError):
        Ledger(path)
    assert path.read_text() == "not a ledger\n" * 100


def test_a_newer_ledger_is_left_untouched(tmp_path):
    path = tmp_path / "ledger.sqlite"
    Ledger(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(StorageError, match="upgrade"):
        Ledger(path)
    assert path.read_bytes() == before


@pytest.mark.anyio
async def test_a_shared_ledger_cannot_skip_time(tmp_path):
    async with LocalBackend.open({"path": "ledger.sqlite"}, tmp_path) as backend:
        assert backend.sandbox is None
        payout, settings = (await backend.account("me")).payout, backend.settings
    async with LocalBackend.open(settings, tmp_path) as backend:
        assert (await backend.account("me")).payout == payout


@pytest.mark.anyio
async def test_a_mistyped_setting_is_named(tmp_path):
    with pytest.raises(UsageError, match="pth"):
        async with LocalBackend.open({"pth": "x"}, tmp_path):
            pass
