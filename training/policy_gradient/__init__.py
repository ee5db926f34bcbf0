"""The policy-gradient trainer, of which `mmd` and `ppo` are two sets of defaults.

`trainer` has the loop, `loss` the loss, and `shards` the returns. `games` and `tables` play. The network is `built_in`
or a `module`.
"""
