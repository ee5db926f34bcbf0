"""The general methods of training, in order of preference. A game may register its own, which come before these."""

from paleogym.training.learner import Method
from paleogym.training.policy_gradient import trainer as policy_gradient
from paleogym.training.policy_gradient.settings import MMD, PPO
from paleogym.training.td import trainer as td

METHODS = {
    "td": Method(td.Trainer, td.Settings()),
    "mmd": Method(policy_gradient.Trainer, MMD),
    "ppo": Method(policy_gradient.Trainer, PPO),
}
