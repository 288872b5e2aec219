"""The suite as one class, and the sandbox that its tests share."""

from collections.abc import AsyncIterator
from typing import ClassVar

import pytest

from channelkit.backend import Backend
from channelkit.testing.conformance.chain import Chain
from channelkit.testing.conformance.disputes import Disputes, Reorganisations, Resuming
from channelkit.testing.conformance.funding import Basics, Closing, Funding
from channelkit.testing.conformance.playing import Matches, Vectors
from channelkit.testing.conformance.refereeing import AtTheLimits, Moves, Slashes


@pytest.mark.anyio
class BackendConformance(
    Basics,
    Funding,
    Closing,
    Disputes,
    Resuming,
    Moves,
    Slashes,
    AtTheLimits,
    Reorganisations,
    Vectors,
    Matches,
):
    """Subclass this under a name that starts with `Test`, and set `backend`."""

    backend: ClassVar[type[Backend]]

    @pytest.fixture(scope="class")
    @classmethod
    def anyio_backend(cls) -> str:
        return "asyncio"

    @pytest.fixture(scope="class")
    @classmethod
    async def chain(
        cls, anyio_backend: str, tmp_path_factory: pytest.TempPathFactory
    ) -> AsyncIterator[Chain]:
        async with cls.backend.open({}, tmp_path_factory.mktemp("home")) as backend:
            yield await Chain.on(backend)
