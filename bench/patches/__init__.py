"""Real commits in each exact format must give their own tree, and none that is cut off may be applied."""
