import os

from hypothesis import HealthCheck, settings

# Tests run in two processes, and torch's threads spin while they wait for a busy core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Seeded, and without deadlines: a first example may have to compile its kernels.
settings.register_profile(
    "paleogym", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("paleogym")
