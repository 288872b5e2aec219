"""Two-player games in state channels."""
