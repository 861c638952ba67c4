"""Named facts about a candidate. They hold no weights: those are in weights.toml, a table for each function here."""
