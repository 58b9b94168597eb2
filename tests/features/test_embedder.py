import json
import pickle

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper, numpy_helper
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from tokenizers import Tokenizer, models, pre_tokenizers

from labelfold.errors import ConfigError, DownloadError, LabelfoldError
from labelfold.features import SentenceEmbedder
from labelfold.features.models import files
from labelfold.features.models.onnx_model import OnnxModel

WORDS = ["unknown", "card", "lost", "parcel", "late"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
TEXTS = ["card lost", "late parcel lost", "parcel late", "card"]


def write_model(folder, table=TABLE, mixes_rows=False, **settings):
    """A model whose token vectors are the rows of ``table``."""
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])]
    if mixes_rows:
        nodes.append(helper.make_node("ReduceMax", ["tokens"], ["largest"]))
        nodes.append(helper.make_node("Add", ["tokens", "largest"], ["shifted"]))
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["rows", "length"])
    output = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    graph = helper.make_graph(
        nodes, "m", [ids], [output], [numpy_helper.from_array(table, "table")]
    )
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "unknown"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=8)
    tokenizer.save(str(folder / "tokenizer.json"))
    for name, content in settings.items():
        path = "1_Pooling/config" if name == "pooling" else name
        (folder / f"{path}.json").write_text(json.dumps(content))
    return folder


def expected(pool, table=TABLE):
    vectors = np.array([pool(table[[WORDS.index(w) for w in text.split()]]) for text in TEXTS])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def mean(tokens):
    return tokens.mean(axis=0)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({}, mean),
        (
            {"pooling": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}},
            lambda tokens: tokens[0],
        ),
        ({"pooling": {"pooling_mode_max_tokens": True}}, lambda tokens: tokens.max(axis=0)),
        ({"pooling": {"pooling_mode": "lasttoken"}}, lambda tokens: tokens[-1]),
        ({"sentence_bert_config": {"max_seq_length": 2}}, lambda tokens: mean(tokens[:2])),
    ],
)
def test_the_models_own_settings_are_followed(tmp_path, settings, pool):
    found = SentenceEmbedder(write_model(tmp_path, **settings)).transform(TEXTS)
    assert_allclose(found, expected(pool), atol=1e-6)


def test_a_model_that_mixes_rows_gets_them_one_at_a_time(tmp_path):
    found = SentenceEmbedder(write_model(tmp_path, mixes_rows=True), n_jobs=2).transform(TEXTS)
    assert_allclose(found, expected(lambda tokens: mean(tokens + tokens.max())), atol=1e-6)


def test_vectors_are_cached_by_model_and_text(tmp_path, monkeypatch):
    embedder = SentenceEmbedder(write_model(tmp_path / "model"), cache=tmp_path / "cache")
    first = embedder.transform(TEXTS)
    with monkeypatch.context() as patch:
        patch.delattr(OnnxModel, "embed")
        assert_array_equal(embedder.transform(TEXTS[::-1]), first[::-1])
    write_model(tmp_path / "model", table=TABLE**2)
    with pytest.raises(ConfigError, match="files differ"):
        embedder.transform(TEXTS)
    assert_allclose(embedder.fit_transform(TEXTS), expected(mean, TABLE**2), atol=1e-6)
    assert not any(b"parcel" in path.read_bytes() for path in (tmp_path / "cache").iterdir())


def test_a_broken_cache_costs_only_time(tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    embedder = SentenceEmbedder(write_model(tmp_path), cache=tmp_path / "cache")
    with pytest.warns(UserWarning, match="not cached"):
        assert_allclose(embedder.transform(TEXTS), expected(mean), atol=1e-6)


def test_empty_and_broken_texts(tmp_path):
    embedder = SentenceEmbedder(write_model(tmp_path))
    assert embedder.transform([]).shape == (0, 4)
    assert np.isfinite(embedder.transform(["", None, "\ud83d"])).all()


def test_faults_name_the_way_out(tmp_path, monkeypatch):
    def offline(*arguments, **options):
        raise OSError("No route")

    with pytest.raises(ConfigError, match="ONNX export"):
        SentenceEmbedder(tmp_path).transform(TEXTS)
    dense = write_model(
        tmp_path / "dense", modules=[{"type": "sentence_transformers.models.Dense"}]
    )
    with pytest.raises(ConfigError, match="dense layer"):
        SentenceEmbedder(dense).transform(TEXTS)
    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(DownloadError, match=r"(?s)No route.*give a folder"):
        SentenceEmbedder("someone/model").transform(TEXTS)
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(LabelfoldError, match=r"labelfold\[embed\]"):
        SentenceEmbedder("someone/other").transform(TEXTS)


def test_the_default_model_is_pinned_by_checksum(tmp_path, monkeypatch):
    folder = write_model(tmp_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name, **__: folder / name)
    with pytest.raises(DownloadError, match="checksums"):
        files.ModelFiles(files.DEFAULT_MODEL).verify()


def test_the_real_model_gives_the_cosines_that_sentence_transformers_publishes(embedder):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = embedder.transform(texts)
    assert_allclose((vectors @ vectors.T)[[0, 0, 1], [1, 2, 2]], [0.666, 0.1046, 0.1411], atol=1e-4)


def test_a_pipeline_knows_synonyms_and_pickles_without_weights(embedder):
    pipeline = make_pipeline(embedder, KNeighborsClassifier(1))
    pickled = pickle.dumps(pipeline.fit(["My card was stolen", "The parcel is late"], [0, 1]))
    assert len(pickled) < 10_000
    new = ["delivery delayed", "a thief took my Visa"]
    assert pickle.loads(pickled).predict(new).tolist() == [1, 0]


def test_a_real_vector_does_not_depend_on_its_batch(embedder):
    embedder.set_params(cache=False)
    texts = ["a red car", "a blue bus", "one old ship", "this is the end " * 200]
    alone = np.vstack([embedder.transform([text]) for text in texts])
    assert_allclose(embedder.transform(texts), alone, atol=1e-6)


def test_other_languages_get_a_note(embedder):
    with pytest.warns(UserWarning, match="does not look English"):
        embedder.transform(["ich habe die Rechnung nicht bekommen"])
