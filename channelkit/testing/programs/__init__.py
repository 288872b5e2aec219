"""The programs behind the test vectors: assembled by hand, written as rules, and generated."""
