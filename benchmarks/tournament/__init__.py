"""The arena: seating, play, ratings and reports."""
