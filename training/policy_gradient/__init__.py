"""The policy-gradient trainer, of which `mmd` and `ppo` are two sets of defaults.

`trainer` has the loop, `loss` the loss, and `returns` the advantages. The built-in network plays with itself in
`games`. A torch module, a pool of opponents or a teacher needs `tables`.
"""
