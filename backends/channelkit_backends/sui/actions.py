"""The call that each submission becomes. The contract, not this, decides whether it is valid."""

from hashlib import sha256

from coincurve.ecdsa import der_to_cdata, serialize_compact

from channelkit.backend import (
    GameSetup,
    Kind,
    Phase,
    Seal,
    SignedState,
    Submission,
    Submitter,
    close_body,
    digest,
    sized,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit_backends.sui.bcs import blob, number
from channelkit_backends.sui.calls import Call, Deposit, Keys, Wallet
from channelkit_backends.sui.objects import CLOCK, SuiObject
from channelkit_backends.sui.registry import Registry
from channelkit_backends.sui.views import Found, find


async def make_call(
    registry: Registry, wallet: Wallet, by: Submitter, submission: Submission, attempt: int = 0
) -> Call:
    """Registers the program first, if the submission runs one that nobody has yet."""
    terms, root = by.terms, registry.root
    if terms.domain != registry.domain:
        raise Rejected("the channel belongs to another network, registry or coin")
    match submission:
        case ask.Fund():
            deposit = Deposit(terms.deposits[by.me])
            arguments = (root, blob(terms.encode()), number(by.me, 1), deposit, CLOCK)
            return registry.call("registry", "fund", *arguments)
        case ask.Refund():
            return registry.call("registry", "refund", root, blob(terms.encode()), CLOCK)
        case ask.Withdraw():
            raise Rejected("nothing is owed")
        case ask.Close() | ask.Open() | ask.Answer() | ask.Resume() | ask.Finalize():
            if not (channel := (await find(registry, terms)).channel):
                raise Rejected("the channel is not funded")
            return _on_channel(registry, channel, by, submission)
        case ask.Timeout(game):
            referee = _referee(await find(registry, terms), game)
            return registry.call("referee", "timeout", referee, CLOCK)
        case ask.Slash(record=record):
            referee = _referee(await find(registry, terms), record.before.setup.number)
            return registry.call("referee", "slash", referee, *_slash(by, submission), CLOCK)
        case ask.Move(epoch, before, move):
            rules = await _rules(registry, wallet, by, before.setup, attempt)
            signature = _sign(by, Kind.MOVE, epoch, before.encode() + sized(move))
            values = (*_who(by, epoch), number(before.moves, 4), blob(move), signature)
            return registry.call("referee", "play", *rules, *values, CLOCK)
        case ask.Defend(record):
            rules = await _rules(registry, wallet, by, record.before.setup, attempt)
            record_hash = blob(sha256(record.encode()).digest())
            return registry.call("referee", "defend", *rules, record_hash)


def _on_channel(
    registry: Registry,
    channel: SuiObject,
    by: Submitter,
    submission: ask.Close | ask.Open | ask.Answer | ask.Resume | ask.Finalize,
) -> Call:
    def call(function: str, *arguments: bytes | SuiObject) -> Call:
        return registry.call("channel", function, channel, *arguments)

    match submission:
        case ask.Close(epoch, link, balances, theirs):
            both = _both(by, Kind.CLOSE, epoch, close_body(link, balances), theirs)
            amounts = (number(balance, 8) for balance in balances)
            return call("close", number(epoch, 4), blob(link), *amounts, *both)
        case ask.Resume(epoch, state, theirs):
            both = _both(by, Kind.RESUME, epoch, state.hash(), theirs)
            return call("resume", number(epoch, 4), blob(state.encode()), *both)
        case ask.Open(epoch, SignedState(state, None)):
            signature = _sign(by, Kind.OPEN, epoch, state.hash())
            return call("open_first", *_who(by, epoch), blob(state.hash()), signature, CLOCK)
        case ask.Open(epoch, signed):
            return call("open_dispute", *_signed_state(by, Kind.OPEN, epoch, signed), CLOCK)
        case ask.Answer(epoch, signed):
            return call("answer", *_signed_state(by, Kind.ANSWER, epoch, signed), CLOCK)
        case ask.Finalize():
            return call("finalize", CLOCK)


def _referee(found: Found, game: int) -> SuiObject:
    if found.view.phase is not Phase.SETTLED:
        raise Rejected("no game is with the referee")
    for view, referee in zip(found.view.games, found.referees, strict=True):
        if view.game.setup.number == game:
            return referee
    raise Rejected("no such game")


async def _rules(
    registry: Registry, wallet: Wallet, by: Submitter, setup: GameSetup, attempt: int
) -> tuple[SuiObject, SuiObject, Keys]:
    referee = _referee(await find(registry, by.terms), setup.number)
    return referee, *await registry.program(by.programs[setup.program], wallet, attempt)


def _slash(by: Submitter, slash: ask.Slash) -> tuple[bytes, ...]:
    record, seal = slash.record, slash.seal
    body = sha256(record.encode()).digest() + seal.body(slash.state_hash)
    evidence = (record.before.position(), record.move, record.after.position(), slash.state_hash)
    signature = _sign(by, Kind.SLASH, slash.epoch, body)
    return *_who(by, slash.epoch), *map(blob, evidence), *_seal(seal), signature


def _signed_state(by: Submitter, kind: Kind, epoch: int, signed: SignedState) -> tuple[bytes, ...]:
    if signed.seal is None:
        raise Rejected("an answer must be signed")
    signature = _sign(by, kind, epoch, signed.seal.body(signed.state.hash()))
    return *_who(by, epoch), blob(signed.state.encode()), *_seal(signed.seal), signature


def _who(by: Submitter, epoch: int) -> tuple[bytes, bytes]:
    return number(by.me, 1), number(epoch, 4)


def _seal(seal: Seal) -> tuple[bytes, bytes, bytes]:
    return blob(seal.link), blob(seal.record_hashes), _compact(seal.signature)


def _both(by: Submitter, kind: Kind, epoch: int, body: bytes, theirs: bytes) -> tuple[bytes, bytes]:
    """The two signatures on one message, in seat order."""
    pair = (_sign(by, kind, epoch, body), _compact(theirs))
    return pair[by.me], pair[1 - by.me]


def _sign(by: Submitter, kind: Kind, epoch: int, body: bytes) -> bytes:
    return _compact(by.signer.sign(digest(kind, by.terms.id, epoch, body)))


def _compact(der: bytes) -> bytes:
    """Sui takes r and s as 32 bytes each."""
    try:
        return blob(serialize_compact(der_to_cdata(der)))
    except ValueError:
        raise Rejected("bad signature") from None
