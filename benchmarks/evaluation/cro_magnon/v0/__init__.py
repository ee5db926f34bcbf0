"""The evaluation of v0, whose partner is the heuristic."""
