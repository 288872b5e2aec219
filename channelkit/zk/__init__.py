"""Zero-knowledge proofs for games: circuits in Python, and Groth16 over BLS12-381."""

import lazy_loader

# The names are in __init__.pyi, and each is imported on first use: a referee only verifies.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
