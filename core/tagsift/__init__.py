"""Find which plant tags drive a target, which data is usable, and how to split it."""
