"""The channel protocol and the dispute engine: pure state machines that do no I/O."""
