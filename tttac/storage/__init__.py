"""Everything that is stored: profiles, autosaves and preferences."""
