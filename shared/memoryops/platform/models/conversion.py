"""Turns a BERT cross-encoder's safetensors into an int8 ONNX file. PyTorch could, but is a 1 GB install."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors.numpy import load_file

_OPSETS = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
# Seven bits: with eight, sums overflow on processors that lack VNNI.
_WEIGHT_RANGE = 63


def convert(config_file: Path, weights_file: Path) -> bytes:
    """The model takes one text pair at a time, and gives its logit. Raises ValueError for another kind."""
    config = json.loads(config_file.read_bytes())
    if config.get("architectures") != ["BertForSequenceClassification"] or config["hidden_act"] != "gelu":
        raise ValueError("only a BERT cross-encoder can be converted")
    bert = _Bert(config, load_file(weights_file))
    hidden = bert.embeddings()
    for layer in range(config["num_hidden_layers"]):
        hidden = bert.layer(hidden, f"bert.encoder.layer.{layer}")
    return bert.model(bert.logits(hidden))


class _Bert:
    """Each method adds nodes to the graph, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self._config = config
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def embeddings(self) -> str:
        positions = self._node("CumSum", "attention_mask", self._constant(np.array(1)), exclusive=1)
        words = self._look_up("word", "input_ids")
        places = self._node("Add", self._look_up("position", positions), self._look_up("token_type"))
        return self._add_and_normalise(words, places, "bert.embeddings")

    def layer(self, hidden: str, name: str) -> str:
        parts = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("com.microsoft.MultiHeadAttention", *parts, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output")
        widened = self._node("com.microsoft.Gelu", self._dense(hidden, f"{name}.intermediate.dense"))
        return self._add_and_normalise(self._dense(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def logits(self, hidden: str) -> str:
        first = self._node("Gather", hidden, self._constant(np.array(0)), axis=1)
        return self._dense(self._node("Tanh", self._dense(first, "bert.pooler.dense")), "classifier")

    def model(self, output: str) -> bytes:
        declare = onnx.helper.make_tensor_value_info
        names = ("input_ids", "attention_mask", "token_type_ids")
        inputs = [declare(name, onnx.TensorProto.INT64, [1, "tokens"]) for name in names]
        outputs = [declare(output, onnx.TensorProto.FLOAT, None)]
        graph = onnx.helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        return bytes(onnx.helper.make_model(graph, opset_imports=_OPSETS, ir_version=8).SerializeToString())

    def _look_up(self, kind: str, ids: str = "token_type_ids") -> str:
        table, scales = _quantised(self._weights[f"bert.embeddings.{kind}_embeddings.weight"], 127)
        rows = self._node("Cast", self._node("Gather", self._constant(table), ids), to=onnx.TensorProto.FLOAT)
        return self._node("Mul", rows, self._node("Gather", self._constant(scales), ids))

    def _dense(self, hidden: str, name: str) -> str:
        weight, scales = _quantised(self._weights[f"{name}.weight"], _WEIGHT_RANGE)
        matrix = self._constant(weight.T), self._constant(scales.ravel())
        bias = self._constant(self._weights[f"{name}.bias"])
        return self._node("com.microsoft.DynamicQuantizeMatMul", hidden, *matrix, "", bias)

    def _add_and_normalise(self, first: str, second: str, name: str) -> str:
        affine = [self._constant(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias")]
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, *affine, epsilon=self._config["layer_norm_eps"])

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        domain, _, name = operator.rpartition(".")
        output = f"node{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(name, inputs, [output], domain=domain, **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        self._constants.append(onnx.numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name


def _quantised(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers within the limit, and a scale for each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / limit
    return np.round(matrix / scales).astype(np.int8), scales
