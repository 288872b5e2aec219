"""The browser interface, served on loopback by the process that holds the keys."""
