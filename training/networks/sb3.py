"""The entity network as a policy for MaskablePPO."""

from typing import Any

from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from paleogym.core.game import Game
from paleogym.training.networks.entity import EntityNetwork


class _Extractor(nn.Module):
    """Gives SB3 the logits as the actor's latent, and the trunk as the critic's."""

    def __init__(self, network: EntityNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.logits_and_hidden(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]


class MaskableEntityPolicy(MaskableActorCriticPolicy):
    """An `EntityNetwork` for `MaskablePPO(MaskableEntityPolicy, env, policy_kwargs={"game": env.game})`.

    `policy_kwargs` may also have the network's `width`, `depth` and `entity_width`. The network standardises its own
    inputs, so do not normalise the observations.
    """

    def __init__(
        self, *arguments: Any, game: Game, width: int = 128, depth: int = 2, entity_width: int = 32, **options: Any
    ) -> None:
        self._network: dict[str, Any] = {"game": game, "width": width, "depth": depth, "entity_width": entity_width}
        super().__init__(*arguments, **options)
        if (shape := self.observation_space.shape) != (game.encoded_size,):
            raise ValueError(f"the env's observations have shape {shape}, but {game.name}'s ({game.encoded_size},)")

    def _build(self, lr_schedule: Schedule) -> None:
        network = EntityNetwork(**self._network)
        self.mlp_extractor = _Extractor(network)  # type: ignore[assignment]
        self.action_net, self.value_net = nn.Identity(), nn.Linear(network.width, 1)
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._network
