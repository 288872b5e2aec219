"""Compiles rules, written in a subset of Python, to the portable program."""

from channelkit.compiler.rules import Rules, compile_game
from channelkit.compiler.source import CompileError

__all__ = ["CompileError", "Rules", "compile_game"]
