"""What every game shares: the kernel contract, chance, states, batches and records."""
