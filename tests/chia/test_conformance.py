from channelkit.testing import BackendConformance
from channelkit_backends.chia import ChiaBackend


class TestChia(BackendConformance):
    backend = ChiaBackend
