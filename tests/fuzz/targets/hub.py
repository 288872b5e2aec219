"""No client can raise an error in a hub, and no hub one but ours in a client.

The hub is called as an ASGI application, with no socket, and takes any signature.
"""

from contextlib import contextmanager
from unittest.mock import patch

import anyio
from msgspec import msgpack

from channelkit.errors import Declined, Violation
from channelkit.hub import HubConfig, HubKey, Person, SignIn, codes, create_app
from channelkit.hub import messages as ask
from channelkit.hub.address import HubAddress, name_of, read_url
from channelkit.hub.records import Advert, ChatLine, Claim, Offer, Seating, Wish
from channelkit.hub.session import Session
from channelkit.hub.show import Show, read_passes
from channelkit.play.dealing import Deal
from channelkit.play.passes import Passes
from channelkit.play.transcript import Passed, decode_line
from channelkit.plugins import Catalog, load_game
from channelkit_backends.local import LocalBackend
from tests.fuzz.decoder import Decoder, in_json, in_lines, in_msgpack, in_text, no_refusal, scratch
from tests.fuzz.recording import any_signature
from tests.fuzz.targets.transcripts import recorded

KEY = HubKey(bytes([1]) * 32)
ANN = Person(key=KEY.public, name="Ann")
CODE = "abcd-efgh-2345-wxyz"
HELLO = ask.Hello(proof=KEY.prove("localhost:1", "challenge"), name=ANN.name)


@contextmanager
def trusting():
    with (
        any_signature(),
        patch("channelkit.hub.signin.is_signed", lambda *_: True),
        patch("channelkit.hub.records.is_signed", lambda *_: True),
        patch("channelkit.hub.results.CLAIM_SECONDS", 0.02),
    ):
        yield


async def visit(path, messages):
    """Sends each message once the last has been answered. Raises Declined for any refusal."""
    app, waiting, refusals = create_app(HubConfig(home=scratch("hub")), []), [*messages], []
    answered = anyio.Semaphore(1)
    events = [{"type": "websocket.connect"}]

    async def receive():
        if events:
            return events.pop()
        await answered.acquire()
        if not waiting:
            return {"type": "websocket.disconnect", "code": 1000}
        if waiting[0] is messages[0]:
            answered.release()  # a greeting gets no reply
        return {"type": "websocket.receive", "bytes": waiting.pop(0)}

    async def send(event):
        refusals.append(event.get("reason"))
        if event.get("text") and isinstance(
            sent := ask.read(ask.NOTICES, event["text"]), ask.Reply
        ):
            refusals.append(sent.refusal)
            answered.release()

    scope = {"type": "websocket", "path": path, "headers": [], "server": ("localhost", 1)}
    async with app.running():
        await app.hub.database.execute("DELETE FROM matches")
        await app(scope, receive, send)
    if any(refusals):
        raise Declined(refusals)


def requests(data):
    lines = data.split(b"\n")[:8]
    for line in lines:
        ask.read(ask.REQUESTS, line)  # starting a hub takes far longer than this
    with trusting():
        anyio.run(visit, "/lobby", [as_json(HELLO), *lines])


def hello(data):
    gate = SignIn(["localhost:1"])
    gate.challenge = "challenge"
    assert gate.admit(ask.read(ask.HELLO, data).proof) == KEY.public


def notice(data):
    session = Session(HubAddress("localhost"), KEY, "Ann")
    session._hear(data)
    for offer in session.offers.values():
        assert offer.host.label.isprintable()
        offer.check(offer.code)
    assert all(line.text.isprintable() for line in session.chat)


def curtain(data):
    if not isinstance(raised := ask.read(ask.NOTICES, data), ask.Curtain):
        raise Violation
    with trusting():
        Show(None, None, raised, Catalog())


def url(data):
    read = read_url(data.decode(errors="surrogateescape"))
    with no_refusal():
        assert name_of(read_url(read)) == name_of(read)


def code(data):
    read = codes.read_code(data.decode(errors="surrogateescape"))
    with no_refusal():
        assert codes.read_code(read) == read


def as_json(message):
    return message.model_dump_json().encode()


def an_offer():
    wish = Wish.of(Deal(LocalBackend, load_game("duel"), 100), 60)
    place = {"id": codes.offer_id(CODE), "line": "1" * 32, "fingerprint": "2" * 32, "code": CODE}
    advert = Advert(**dict(wish), **place, host=ANN, seat=0, bot=False, spectators=True)
    return Offer.signed(advert, CODE, KEY)


def decoders():
    opened, *lines = map(decode_line, anyio.run(recorded, False).splitlines())
    terms, offer = opened.terms, an_offer()
    passes = msgpack.encode([line.message for line in lines if isinstance(line, Passed)])
    seating = Seating(channel=terms.id.hex(), seat=0, player=ANN, game="duel", spectators=True)
    claims = [Claim(**dict(seating, seat=seat), voucher="", signature="") for seat in (0, 1)]
    sits = [ask.Sit(terms=ask.pack_terms(terms), claim=claim) for claim in claims]
    visits = [
        [ask.Post(offer=offer), ask.Fetch(id=offer.id), ask.Withdraw(id=offer.id)],
        [ask.Seek(offer=offer, bots=True, avoid=["3" * 32]), ask.Say(text="hello")],
        [*sits, ask.Finish(id=terms.id.hex())],
    ]
    changes = ask.Changes(offers={offer.id: offer}, chat=[ChatLine(sender=ANN, text="hi", time=1)])
    raised = ask.Curtain(terms=ask.pack_terms(terms), claims=claims)

    def feed(data):
        with any_signature():
            verified = Passes(terms, Catalog())
        for each in read_passes(data):
            verified.add(each)

    scripts = [b"\n".join(map(as_json, each)) for each in visits]
    urls = [b"https://hub.example/path/", b"[::1]:8470", b"ws://localhost:80"]
    return [
        Decoder("requests", requests, scripts, in_lines(in_json)),
        Decoder("hello", hello, [as_json(HELLO)], in_json),
        Decoder("notice", notice, [as_json(changes), as_json(ask.Reply(offer=offer))], in_json),
        Decoder("curtain", curtain, [as_json(raised)], in_json),
        Decoder("feed", feed, [passes], in_msgpack),
        Decoder("url", url, urls, in_text),
        Decoder("code", code, [CODE.upper().encode()], in_text),
    ]
