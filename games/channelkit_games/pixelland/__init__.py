"""Pixelland: a world of monsters that players own on a chain, and the duel's lobby."""
