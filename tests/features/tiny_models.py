"""Sentence models that are small enough to be written by a test."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = ["unknown", "card", "lost", "parcel", "late"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
TEXTS = ["card lost", "late parcel lost", "parcel late", "card"]


def write_model(
    folder, table=TABLE, mixes_rows=False, inputs=None, external=None, pooling=None, **settings
):
    """A model whose token vectors are the rows of ``table``."""
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])]
    if mixes_rows:
        nodes.append(helper.make_node("ReduceMax", ["tokens"], ["largest"]))
        nodes.append(helper.make_node("Add", ["tokens", "largest"], ["shifted"]))
    inputs = {"input_ids": (TensorProto.INT64, ["rows", "length"])} | (inputs or {})
    declared = [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()]
    output = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    graph = helper.make_graph(
        nodes, "m", declared, [output], [numpy_helper.from_array(table, "table")]
    )
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(
        model,
        folder / "model.onnx",
        save_as_external_data=bool(external),
        location=external,
        size_threshold=0,
    )
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "unknown"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=8)
    tokenizer.save(str(folder / "tokenizer.json"))
    for name, content in (settings | ({"1_Pooling/config": pooling} if pooling else {})).items():
        (folder / f"{name}.json").parent.mkdir(exist_ok=True)
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def mean(tokens):
    return tokens.mean(axis=0)


def expected(pool=mean, table=TABLE, texts=TEXTS):
    vectors = np.array([pool(table[[WORDS.index(w) for w in text.split()]]) for text in texts])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
