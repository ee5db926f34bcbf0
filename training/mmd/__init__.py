"""The general learner: magnetic mirror descent in self-play."""
