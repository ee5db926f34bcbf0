"""A torch module such as a user would train."""

from torch import nn


class Mine(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(game.encoded_size, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU())
        self.policy, self.value = nn.Linear(32, game.num_actions), nn.Linear(32, game.num_players)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.policy(hidden), self.value(hidden)
