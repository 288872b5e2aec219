"""The result of a channel, as the command line's `--json` prints it."""

from collections.abc import Sequence
from typing import Any, Final

from channelkit.backend import ChannelTerms, GameState
from channelkit.play.dealing import Deal
from channelkit.protocol.record import Settlement
from channelkit.rules import Player
from channelkit.rules.codec import Codec
from channelkit.rules.schema import ArraySchema, BytesSchema, RecordSchema, Schema, UnionSchema

_OPAQUE_BYTES: Final = 16


def match_report(
    game: str | None,
    terms: ChannelTerms,
    me: Player,
    settlement: Settlement | None,
    ends: Sequence[tuple[Deal, GameState]],
) -> dict[str, Any]:
    """The payouts, and so the winner, are the chain's."""
    stakes = terms.deposits
    gained = [each for each in Player if settlement and settlement.payouts[each] > stakes[each]]
    states = [_shown(deal.rules.state, end.state) for deal, end in ends]
    return {
        "game": game,
        "backend": terms.domain.backend,
        "winner": gained[0].name.lower() if gained else None,
        "me": me.name.lower(),
        "stakes": list(stakes),
        "payouts": settlement and list(settlement.payouts),
        "moves": sum(end.moves for _, end in ends),
        "ended": settlement and settlement.ended.value,
        "transactions": settlement and settlement.transactions,
        "state": states[0] if len(states) == 1 else states or None,
    }


def _shown(codec: Codec[Any], state: bytes) -> Any:
    """Commitments and seeds are left out: they differ between two runs of the same match."""
    return _without_opaque(codec.schema, codec.to_json(codec.decode(state)))


def _without_opaque(schema: Schema, data: Any) -> Any:
    if isinstance(schema, ArraySchema):
        return [_without_opaque(schema.item, each) for each in data]
    if not isinstance(schema, RecordSchema):
        return data
    fields = schema.fields.items()
    return {name: _without_opaque(of, data[name]) for name, of in fields if not _is_opaque(of)}


def _is_opaque(schema: Schema) -> bool:
    if isinstance(schema, ArraySchema):
        return _is_opaque(schema.item)
    if isinstance(schema, UnionSchema):
        return any(map(_is_opaque, schema.variants))
    return isinstance(schema, BytesSchema) and schema.size >= _OPAQUE_BYTES
