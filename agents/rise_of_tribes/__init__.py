"""Rise of Tribes' heuristic, features and champions."""
