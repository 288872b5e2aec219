"""`python -m channelkit_games.krunk FILE` adds a word list to this machine."""

import argparse

from channelkit import UsageError
from channelkit_games.krunk.words import add_list, find_list

parser = argparse.ArgumentParser(
    prog="python -m channelkit_games.krunk", description="Add a Krunk word list to this machine."
)
parser.add_argument("file", help="five-letter words, one a line")
try:
    root = add_list(parser.parse_args().file)
except UsageError as error:
    parser.exit(1, f"{error}\n")
print(f"Added {len(find_list(root).words):,} words as list {root.hex()}")
