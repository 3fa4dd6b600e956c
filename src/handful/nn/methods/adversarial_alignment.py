"""Alignment against a conditional Wasserstein critic (section 4.1)."""

from typing import ClassVar

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from handful.nn import losses
from handful.nn.methods.alignment import Alignment, AlignmentLoss
from handful.nn.methods.tuning import Tuning, descent


class AdversarialAlignment(Alignment):
    name = "adversarial-alignment"

    critic_width: PositiveInt = 128
    critic_steps: PositiveInt = 2
    critic_rate: PositiveFloat = 1e-4
    clip: PositiveFloat = 0.01

    published: ClassVar = Alignment.published | {
        "alignment_rate": 1e-5,
        "critic_width": 1024,
        "critic_steps": 5,
        "critic_rate": 1e-5,
    }

    def alignment_loss(self, tuning: Tuning, weight: Tensor) -> AlignmentLoss:
        critic = nn.Sequential(
            nn.Linear(sum(weight.shape), self.critic_width),
            nn.ReLU(),
            nn.Linear(self.critic_width, 1),
        )
        generator = torch.Generator().manual_seed(int(tuning.rng.integers(2**63)))
        for parameter in critic.parameters():
            nn.init.uniform_(parameter, -self.clip, self.clip, generator)
        critic.to(weight.device)
        update_critic = descent(critic.parameters(), self.critic_rate)

        def loss(related: Tensor, related_targets: Tensor) -> Tensor:
            real = torch.cat([related.detach(), related_targets], dim=1)
            novel = torch.cat([tuning.support_features(), tuning.targets], dim=1)
            for _ in range(self.critic_steps):
                update_critic(-losses.wasserstein(critic(real), critic(novel.detach())))
                with torch.no_grad():
                    for parameter in critic.parameters():
                        parameter.clamp_(-self.clip, self.clip)
            return losses.wasserstein(critic(real), critic(novel))

        return loss
