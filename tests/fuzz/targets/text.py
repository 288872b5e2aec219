"""What is typed, pasted or saved by hand, and the framing of a link."""

from base64 import b32encode

from channelkit.errors import LinkError
from channelkit.home import configured_settings
from channelkit.transport.frames import framed, take_frame
from channelkit.transport.invitation import Invitation, _check
from channelkit_games.krunk.words import read_words
from tests.fuzz.decoder import Decoder, as_file, in_text, no_refusal

FRAME_LIMIT = 1_000


def frames(piece_size, data):
    """However the stream is cut up, its frames are what was sent."""
    received, read = bytearray(), b""
    try:
        for at in range(0, len(data), piece_size):
            received += data[at : at + piece_size]
            while (frame := take_frame(received, FRAME_LIMIT)) is not None:
                assert len(frame) <= FRAME_LIMIT
                read += framed(frame)
    except ConnectionAbortedError as error:
        raise LinkError from error
    assert data == read + received
    assert len(received) < 4 + int.from_bytes(received[:4])


def invitation(data):
    parsed = Invitation.parse(data.decode(errors="surrogateescape"))
    with no_refusal():
        assert Invitation.parse(f" {str(parsed).upper()}\r\n") == parsed


def checked_invitation(address):
    """A hostile host writes a true checksum."""
    text, code = address.decode(errors="replace"), bytes(28)
    invitation(f"{text}/{b32encode(code + _check(text, code)).decode()}".encode())


def words(data):
    found = read_words(as_file("words.txt", data))
    with no_refusal():
        assert read_words(as_file("words.txt", "\n".join(found).encode())) == found


def configuration(data):
    assert isinstance(configured_settings(as_file("config.toml", data).parent, "local"), dict)


def decoders():
    code = {"fingerprint": bytes(range(16)), "ticket": bytes(8), "expires": 30_000_000}
    hosts = ("127.0.0.1", "::1", "example.invalid")
    invitations = [str(Invitation(host=host, port=7000, **code)).encode() for host in hosts]
    addresses = [each.partition(b"/")[0] for each in invitations]
    stream = b"".join(len(each).to_bytes(4) + each for each in (b"one", b"", bytes(300)))
    lists = [b"crane\nslate\n", '\ufeffCRANE, "slate";\r\n\r\n'.encode()]
    toml = b'[local]\npath = "ledger.sqlite"\nsandbox = true\n[Chia]\nfees = [1, {most = 2}]\n'
    return [
        Decoder("link_frames", frames, [stream] * 3, scenes=(1, 7, 65_536)),
        Decoder("invitation", invitation, invitations, in_text),
        Decoder("checked_invitation", checked_invitation, addresses, in_text),
        Decoder("word_list", words, lists, in_text),
        Decoder("configuration", configuration, [toml], in_text),
    ]
