"""A room's public state: numbered records, which remember what changed since they were sent."""

from collections.abc import Callable, Iterator, MutableMapping
from functools import cached_property, partial
from typing import Any, Final, TypeVar

from channelkit.compiler import Rules, compile_game
from channelkit.errors import RulesError
from channelkit.program import Result
from channelkit.rooms.simulation import Simulation
from channelkit.rules import Codec, NoTerms, codec_of

Row = TypeVar("Row")
Change = tuple[int, bytes | None, bytes | None]
"""A key, and its row before and after. None is no row."""

MAX_KEY: Final = 2**32 - 1


class Table(MutableMapping[int, Row]):
    """Declare one in a room's class; each room gets an empty copy, which everyone in it can see.

    If the simulation has terms, set `terms` in the room's `init`.
    """

    def __init__(self, row: type[Row], simulation: type[Simulation[Row, Any]] | None = None):
        self.row, self.simulation = row, simulation
        self.codec: Codec[Row] = codec_of(row)
        self.terms: Any = NoTerms()
        self._encoded: dict[int, bytes] = {}
        self._decoded: dict[int, Row] = {}
        self._published: dict[int, bytes | None] = {}  # of the rows written since

    def __getitem__(self, key: int) -> Row:
        if (row := self._decoded.get(key)) is None:
            row = self._decoded[key] = self.codec.decode(self._encoded[key])
        return row

    def __setitem__(self, key: int, row: Row) -> None:
        if not 0 <= key <= MAX_KEY:
            raise ValueError(f"a table's keys are 0 to {MAX_KEY:,}, not {key}")
        encoded = self.codec.encode(row)
        self._published.setdefault(key, self._encoded.get(key))
        self._encoded[key], self._decoded[key] = encoded, row

    def __delitem__(self, key: int) -> None:
        self._published.setdefault(key, self._encoded.pop(key))
        self._decoded.pop(key, None)

    def __contains__(self, key: object) -> bool:
        return key in self._encoded

    def __iter__(self) -> Iterator[int]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)

    def step(self, key: int, move: Any) -> Row:
        """Runs the simulation on one row, and returns it. IllegalMove leaves it as it was."""
        before = self._encoded[key]
        after = self._run(before, self.rules.move.encode(move))[2]
        if after == before:
            return self[key]
        self._published.setdefault(key, before)
        self._encoded[key] = after
        row = self._decoded[key] = self.codec.decode(after)
        return row

    @cached_property
    def rules(self) -> Rules[Row, Any]:
        assert self.simulation, "this table has no simulation"
        rules = compile_game(self.simulation)
        if rules.state.schema != self.codec.schema:
            raise RulesError(f"{self.simulation.__name__} does not step a {self.row.__name__}")
        return rules

    @cached_property
    def encoded_terms(self) -> bytes:
        return self.rules.terms.encode(self.terms) if self.simulation else b""

    @cached_property
    def _run(self) -> Callable[[bytes, bytes], Result]:
        return partial(self.rules.program.run, bytes(32), 0, 0, 0, self.encoded_terms, 0, 0)

    def publish(self) -> list[Change]:
        """What has changed since the last call."""
        written, self._published = self._published, {}
        now = self._encoded.get
        return [(key, old, new) for key, old in written.items() if (new := now(key)) != old]

    def snapshot(self) -> list[Change]:
        """From nothing to the rows as they were last published, where the next changes start."""
        rows = self._encoded | self._published
        return [(key, None, row) for key, row in rows.items() if row is not None]

    def apply(self, key: int, change: Callable[[bytes | None], bytes | None]) -> None:
        """Changes a row of a copy, such as a client keeps."""
        self._decoded.pop(key, None)
        if (row := change(self._encoded.get(key))) is None:
            self._encoded.pop(key, None)
        else:
            self._encoded[key] = row

    def encoded(self) -> list[tuple[int, bytes]]:
        return sorted(self._encoded.items())
