"""The settlement backends that ship with channelkit."""
