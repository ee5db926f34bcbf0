"""Networks that only stored checkpoints have. This folder reads and plays them, and nothing trains them."""
