"""Runs two Ray nodes until its input ends. At each line, the second is killed and another joins."""

import secrets
import sys

from ray.cluster_utils import Cluster

QUICK_TO_NOTICE = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}


def add_node():
    # Nodes that share this folder delete each other's copies of the user's files.
    return cluster.add_node(num_cpus=1, runtime_env_dir_name=secrets.token_hex(4))


cluster = Cluster(True, head_node_args={"num_cpus": 1, "include_dashboard": False, "_system_config": QUICK_TO_NOTICE})
try:
    second = add_node()
    print("ready", cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        second = add_node()
        print("ready", cluster.address, flush=True)
finally:
    cluster.shutdown()
