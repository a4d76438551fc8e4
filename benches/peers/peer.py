"""Times a peer on the paper's ResNet, on one thread, and prints its CPU seconds per window.

usage: peer.py inference MODEL.onnx    ONNX Runtime
       peer.py training                PyTorch, at the better of two batch sizes
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

WINDOW = (2, 20000)
KERNELS_AND_POOLS = ((3, 2), (5, 5), (3, 2), (5, 5), (3, 2), (5, 5), (3, 2))


def median_seconds(run: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.thread_time()
        run()
        times.append(time.thread_time() - start)
    return statistics.median(times)


def inference(model: str) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    window = np.random.default_rng(0).standard_normal((1, *WINDOW), np.float32)
    return median_seconds(partial(session.run, None, {session.get_inputs()[0].name: window}), 1000)


class Unit(nn.Module):
    def __init__(self, kernel: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv1d(4, 4, kernel, padding=kernel // 2) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        return (x + self.second(self.first(x).relu())).relu()


def resnet() -> nn.Module:
    layers: list[nn.Module] = []
    for kernel, pool in KERNELS_AND_POOLS:
        layers += [nn.Conv1d(4 if layers else 2, 4, 1), Unit(kernel), Unit(kernel), nn.MaxPool1d(pool)]
    head = [nn.Linear(40, 16), nn.Tanh(), nn.Linear(16, 16), nn.Tanh(), nn.Linear(16, 3)]
    return nn.Sequential(*layers, nn.Flatten(), *head)


def training(batch: int) -> float:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network = resnet()
    adam = torch.optim.Adam(network.parameters())
    windows, labels = torch.randn(batch, *WINDOW), torch.randint(3, (batch,))

    def step() -> None:
        adam.zero_grad()
        nn.functional.cross_entropy(network(windows), labels).backward()
        adam.step()

    return median_seconds(step, 9) / batch


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["inference", model]:
            print(inference(model))
        case ["training"]:
            print(min(training(8), training(32)))
        case _:
            sys.exit(__doc__)
