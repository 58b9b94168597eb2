"""The vectors are those that sentence-transformers gives."""

import json
import shutil

import numpy as np
import pytest

from labelfold.errors import DownloadError
from labelfold.features import SentenceEmbedder
from labelfold.features.encoder_choice import MULTILINGUAL_MODEL
from labelfold.features.models.files import DEFAULT_MODEL

TEXTS = ["My CARD was lost", "The parcel is late, and the card is lost", "Wo ist mein Paket?", ""]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "card", "lost", "parcel", "late", "the"]


@pytest.fixture(scope="module")
def library():
    return pytest.importorskip("sentence_transformers", reason="the extra torch is not installed")


@pytest.fixture(scope="module")
def tiny_bert(library, tmp_path_factory):
    """A folder with random weights for torch, and their ONNX export."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    class TokenVectors(torch.nn.Module):
        def forward(self, input_ids):
            return self.bert(input_ids).last_hidden_state

    folder = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 9}
    config = BertConfig(vocab_size=10, num_hidden_layers=1, num_attention_heads=1, **sizes)
    model = TokenVectors()
    model.bert = BertModel(config)
    model.bert.save_pretrained(folder)
    vocabulary = {word: index for index, word in enumerate(VOCABULARY)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    axes = {"input_ids": {0: "rows", 1: "length"}}
    options = {"input_names": ["input_ids"], "dynamic_axes": axes, "dynamo": False}
    torch.onnx.export(model.eval(), (torch.ones(2, 3).long(),), folder / "model.onnx", **options)
    return folder


def cosines(found, model, **options):
    return np.sum(found * model.encode(TEXTS, normalize_embeddings=True, **options), axis=1)


PROMPT = {"prompts": {"query": "the late "}, "default_prompt_name": "query"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("runtime", ["onnx", "torch"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tokenizer_config.json": {"model_max_length": 5}},
        {"sentence_bert_config.json": {"max_seq_length": 6, "do_lower_case": True}},
        {"pool/config.json": {"pooling_mode": ["cls", "max"]}},
        {"config_sentence_transformers.json": PROMPT},
        {
            "config_sentence_transformers.json": PROMPT,
            "pool/config.json": {"pooling_mode": "weightedmean", "include_prompt": False},
        },
    ],
)
def test_a_models_files_are_read_alike(library, tiny_bert, tmp_path, settings, runtime):
    shutil.copytree(tiny_bert, tmp_path, dirs_exist_ok=True)
    if runtime == "torch":
        (tmp_path / "model.onnx").unlink()
    modules = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (kind, path) in enumerate([("Transformer", ""), ("Pooling", "pool")])
    ]
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    (tmp_path / "pool").mkdir()
    (tmp_path / "pool/config.json").write_text('{"word_embedding_dimension": 8}')
    for name, changes in settings.items():
        path = tmp_path / name
        stated = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(stated | changes))
    reference = library.SentenceTransformer(str(tmp_path))
    assert cosines(SentenceEmbedder(tmp_path).transform(TEXTS), reference).min() > 0.99999
    reference[1].pooling_mode = "max"
    found = SentenceEmbedder(tmp_path, pooling="max", prefix="card ").transform(TEXTS)
    assert cosines(found, reference, prompt="card ").min() > 0.99999


@pytest.mark.parametrize(
    ("name", "original", "prefix"),
    [
        (DEFAULT_MODEL, "sentence-transformers/all-MiniLM-L6-v2", None),
        ("intfloat/e5-small-v2", "intfloat/e5-small-v2", "query: "),
        (MULTILINGUAL_MODEL, MULTILINGUAL_MODEL, None),
    ],
)
def test_published_models(library, name, original, prefix):
    try:
        found = SentenceEmbedder(name, prefix=prefix, cache=False).transform(TEXTS)
    except DownloadError as error:
        pytest.skip(f"the model cannot be had: {error}")
    assert cosines(found, library.SentenceTransformer(original), prompt=prefix).min() > 0.999
