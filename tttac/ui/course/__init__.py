"""The Course tab, which `tttac course FOLDER` opens."""
