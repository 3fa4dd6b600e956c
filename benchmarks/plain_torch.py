"""The baselines: the papers' procedures as they are usually written in PyTorch."""

import math
import time

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader
from torchvision import transforms
from torchvision.datasets import ImageFolder


def conv4():
    def block(inputs):
        return nn.Sequential(
            nn.Conv2d(inputs, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(True), nn.MaxPool2d(2)
        )

    return nn.Sequential(block(3), block(64), block(64), block(64), nn.Flatten())


def arcmax(features, weight, labels, scale, margin=0.1):
    cos = F.normalize(features) @ F.normalize(weight).T
    widened = cos * math.cos(margin) - (1 - cos**2).clamp(min=1e-6).sqrt() * math.sin(margin)
    right = F.one_hot(labels, len(weight)).bool()
    return F.cross_entropy(scale * torch.where(right, widened, cos), labels)


def descend(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def pretraining_steps(folder, workers):
    """Yield after each step of 64 images."""
    augment = transforms.Compose(
        [
            transforms.RandomResizedCrop(84),
            transforms.ColorJitter(0.4, 0.4, 0.4),
            transforms.RandomHorizontalFlip(),
            transforms.ToTensor(),
            transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )
    images = ImageFolder(folder, augment)
    network, head = conv4(), nn.Linear(1600, len(images.classes), bias=False)
    optimizer = torch.optim.Adam([*network.parameters(), head.weight], 1e-3)
    for batch, labels in DataLoader(images, 64, shuffle=True, num_workers=workers):
        descend(optimizer, arcmax(network(batch), head.weight, labels, 20))
        yield


def seconds_per_alignment_iteration(iterations=3):
    """One of the 150 iterations of a 5-way 5-shot episode, on images that are already loaded."""
    network, head = conv4(), nn.Linear(1600, 5, bias=False)
    support, related = torch.randn(25, 3, 84, 84), torch.randn(250, 3, 84, 84)
    labels, related_labels = (torch.arange(5).repeat_interleave(count) for count in (5, 50))
    of_encoder, of_head, of_both = (
        torch.optim.Adam(parameters, 1e-3)
        for parameters in [
            network.parameters(),
            [head.weight],
            [*network.parameters(), head.weight],
        ]
    )
    timings = []
    for _ in range(iterations):
        start = time.perf_counter()
        centroids = network(support).view(5, 5, -1).mean(1)
        distances = torch.cdist(network(related), centroids) ** 2
        descend(of_encoder, F.cross_entropy(-distances, related_labels))
        with torch.no_grad():
            features = network(related)
        descend(of_head, arcmax(features, head.weight, related_labels, 15))
        descend(of_both, arcmax(network(support), head.weight, labels, 15))
        timings.append(time.perf_counter() - start)
    return min(timings)
