"""Checks an ONNX file, and runs it in ONNX Runtime.

usage: onnx_model.py MODEL INPUTS.json

Prints one JSON object: the file's `metadata`, and its `logits` for each row of inputs.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

model, inputs = sys.argv[1:]
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model)
rows = np.array(json.loads(Path(inputs).read_text()), np.float32)
(logits,) = session.run(["logits"], {"input": rows})
metadata = session.get_modelmeta().custom_metadata_map
json.dump({"metadata": metadata, "logits": logits.tolist()}, sys.stdout)
