"""The JSON messages, for all that is not an input or a table."""

from typing import Annotated, Any, Final

import msgspec

from channelkit.rooms.room import Member

MAX_MESSAGE_BYTES: Final = 4096
MAX_NAME_LENGTH: Final = 24
MAX_CHAT_LENGTH: Final = 300
CHAT_HISTORY: Final = 30
PING_SECONDS: Final = 2


class Message(msgspec.Struct, tag=str.lower):
    def encode(self) -> bytes:
        return msgspec.json.encode(self)


class SignIn(Message):
    proof: dict[str, str]
    name: str


class Say(Message):
    member: int
    text: str


class Leave(Message):
    member: int


class Ping(Message):
    """Comes back unchanged. A client sends one every PING_SECONDS, to show that it is there."""

    time: Annotated[float, msgspec.Meta(ge=0)]


class Challenge(Message):
    challenge: str


class Presence(Message):
    member: Member
    away: bool = False


class Chat(Message):
    member: Member
    text: str


class Welcome(Message):
    """A snapshot follows."""

    code: str
    edition: str
    rate: float
    tick: int
    terms: dict[str, str]
    members: list[Presence]
    chat: list[Chat]


class Admitted(Message):
    member: Member


class Denied(Message):
    """The answer to a sign-in that failed."""

    key: str
    reason: str
    full: bool = False


class Unseated(Message):
    """This member's key has signed in on another connection."""

    member: int


class Gone(Message):
    member: int


class News(Message):
    to: int | None
    data: Any


class Refusal(Message):
    to: int | None
    reason: str


class Closed(Message):
    """The last message. With `retry`, connecting again may help."""

    reason: str
    retry: bool = False


FROM_CLIENT: Final = msgspec.json.Decoder(SignIn | Say | Leave | Ping)
FROM_HUB: Final = msgspec.json.Decoder(
    (Challenge | Welcome | Admitted | Denied | Unseated | Presence | Gone)
    | (Chat | News | Refusal | Ping | Closed)
)
