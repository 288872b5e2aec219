import pytest

from channelkit.testing import BackendConformance
from channelkit_backends.starknet import StarknetBackend


@pytest.mark.toolchain
class TestStarknet(BackendConformance):
    backend = StarknetBackend
