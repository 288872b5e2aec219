"""The games that ship with channelkit."""
