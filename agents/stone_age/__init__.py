"""Stone Age's heuristic, features and champions."""
