"""The thin anyio layer that performs the effects of the pure machines."""
