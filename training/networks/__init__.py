"""Networks for the methods that learn from encoded observations: ours, and users' own."""
