"""The tests that every backend passes unchanged. docs/backends/writing.md says how to run them."""

import pytest

pytest.register_assert_rewrite(
    *(
        f"{__name__}.{name}"
        for name in ("chain", "disputes", "funding", "playing", "refereeing", "suite")
    )
)

from channelkit.testing.conformance.suite import BackendConformance  # noqa: E402

__all__ = ["BackendConformance"]
