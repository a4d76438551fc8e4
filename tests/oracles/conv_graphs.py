"""Writes random networks like the paper's as FOLDER/N.onnx, and runs them in ONNX Runtime.

usage: conv_graphs.py FOLDER

Prints one JSON list: for each network an `input` and its `logits`.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

rng = np.random.default_rng(1)


def network(samples):
    nodes, tensors = [], []

    def node(operator, inputs, **attributes):
        output = f"value{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def tensor(*shape):
        values = rng.standard_normal(shape) / np.sqrt(np.prod(shape[1:]) + 4)
        tensors.append(numpy_helper.from_array(values.astype(np.float32), f"tensor{len(tensors)}"))
        return tensors[-1].name

    def conv(x, inputs, outputs):
        kernel = int(rng.choice([1, 3, 5, 7, 11]))
        bias = [tensor(outputs)] if rng.random() < 0.8 else []
        return node("Conv", [x, tensor(outputs, inputs, kernel), *bias], pads=[kernel // 2] * 2)

    x, channels, length = "iq", 2, samples
    for _ in range(rng.integers(1, 5)):
        width, pool = int(rng.integers(1, 18)), int(rng.integers(1, 7))
        x, channels = conv(x, channels, width), width
        for _ in range(rng.integers(0, 3)):
            inner = int(rng.integers(1, 10))
            branch = conv(node("Relu", [conv(x, width, inner)]), inner, width)
            x = node("Relu", [node("Add", [x, branch])])
        x, length = node("MaxPool", [x], kernel_shape=[pool], strides=[pool]), length // pool
    x = node("Gemm", [node("Flatten", [x]), tensor(8, channels * length), tensor(8)], transB=1)
    x = node("Gemm", [node(rng.choice(["Relu", "Tanh"]), [x]), tensor(8, 3)])
    if rng.random() < 0.5:
        x = node("Tanh", [x])
    ends = [("iq", ["N", 2, samples]), (x, ["N", 3])]
    first, last = (helper.make_tensor_value_info(name, TensorProto.FLOAT, s) for name, s in ends)
    graph = helper.make_graph(nodes, "random", [first], [last], tensors)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


cases = []
for index in range(40):
    samples = int(rng.integers(1300, 5000))
    path = Path(sys.argv[1], f"{index}.onnx")
    onnx.save(network(samples), path)
    iq = rng.standard_normal((1, 2, samples), np.float32)
    (logits,) = onnxruntime.InferenceSession(path).run(None, {"iq": iq})
    cases.append({"input": iq.ravel().tolist(), "logits": logits.ravel().tolist()})
json.dump(cases, sys.stdout)
