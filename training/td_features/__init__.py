"""TD(lambda) on a game's hand-made features, with its heuristic's advice."""
