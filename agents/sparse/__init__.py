"""The network of `mmd`: entities, a trunk and a head for each action, with sparse passes in Numba."""
