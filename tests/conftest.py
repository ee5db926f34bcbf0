import gc
import os
import tempfile

from hypothesis import HealthCheck, settings

# Compiled kernels leave millions of objects, which every full collection would visit.
gc.set_threshold(100_000, 20, 100)

# Tests run in several processes, and torch's threads spin while they wait for a busy core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Some tests import onnxruntime themselves, and it would report to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The table keeps every game in the user's data folder.
_DATA = tempfile.TemporaryDirectory(prefix="paleogym-tests-")
os.environ["PALEOGYM_DATA_DIR"] = _DATA.name

# Seeded, and without deadlines: a first example may have to compile its kernels.
settings.register_profile(
    "paleogym", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("paleogym")
