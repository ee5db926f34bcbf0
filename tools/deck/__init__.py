"""Scripts that build and check Cro-Magnon's deck. Run them from the repository's root with `python -m`."""
