"""Version 1, as printed: what differs from v0. The turn, the Powas and the race are the kernels in `rules/`."""
