import pytest

from channelkit_games.krunk.words import find_list


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CHANNELKIT_HOME", str(tmp_path / "home"))
    find_list.cache_clear()
    return tmp_path / "home"
