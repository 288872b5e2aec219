from channelkit.testing import BackendConformance
from channelkit_backends.sui import SuiBackend


class TestSui(BackendConformance):
    backend = SuiBackend
