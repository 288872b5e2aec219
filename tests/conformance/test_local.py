from channelkit.testing import BackendConformance
from channelkit_backends.local import LocalBackend


class TestLocal(BackendConformance):
    backend = LocalBackend
