"""Whatever a node says an object holds, the backend gives a whole view or a BackendError."""

from base64 import b64encode

import anyio
from msgspec.structs import replace

from channelkit_backends.sui import SuiBackend
from channelkit_backends.sui.keyfile import AccountKey
from channelkit_backends.sui.views import find
from tests.fuzz.decoder import Decoder, as_file, at_once, in_text, scratch
from tests.fuzz.disputes import long_dispute


async def recorded():
    async with SuiBackend.open({}, scratch("sui")) as backend:
        terms, objects = (await long_dispute(backend)).terms, {}

        async def note(ids):
            found = await backend.registry.read(ids)
            objects.update(zip(ids, found, strict=True))
            return found

        await find(replace(backend.registry, read=note), terms)
        return backend.registry, terms, objects


def key_file(data):
    assert len(AccountKey(as_file("sui.key", data)).address) == 32


def decoders():
    registry, terms, objects = anyio.run(recorded)

    def contents(changed, data):
        given = {**objects, changed: replace(objects[changed], contents=data)}

        async def read(ids):
            return [given.get(each) for each in ids]

        assert at_once(find(replace(registry, read=read), terms)).view.is_whole

    keys = [b64encode(bytes([scheme, *range(32)])) for scheme in range(3)]
    return [
        Decoder(
            "object", contents, [each.contents for each in objects.values()], scenes=[*objects]
        ),
        Decoder("key_file", key_file, keys, in_text),
    ]
