"""Seats and bots on top of the protocol. Like the protocol, this does no I/O."""
