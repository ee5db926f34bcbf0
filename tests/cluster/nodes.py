"""Runs two Ray nodes until its input ends. At each line, the second is killed and another joins."""

import sys

from ray.cluster_utils import Cluster

QUICK_TO_NOTICE = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}

cluster = Cluster(True, head_node_args={"num_cpus": 1, "include_dashboard": False, "_system_config": QUICK_TO_NOTICE})
try:
    second = cluster.add_node(num_cpus=1)
    print("ready", cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        second = cluster.add_node(num_cpus=1)
        print("ready", cluster.address, flush=True)
finally:
    cluster.shutdown()
