"""The files that `tttac new` copies. Each works as it stands, and leaves room to do better."""
