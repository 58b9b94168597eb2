import pickle
import shutil
from fnmatch import fnmatch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from labelfold.errors import ConfigError, DownloadError, LabelfoldError
from labelfold.features import SentenceEmbedder
from labelfold.features.models import files, sentence_model
from labelfold.features.models.onnx_model import OnnxModel
from tests.features.tiny_models import TABLE, TEXTS, expected, mean, write_model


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
        ({"tokenizer_config": {"model_max_length": 2}}, lambda tokens: mean(tokens[:2])),
        ({"tokenizer_config": {"model_max_length": 1e30}}, mean),
        ({"inputs": {"input_ids": (TensorProto.INT32, ["rows", "length"])}}, mean),
        ({"inputs": {"input_ids": (TensorProto.INT64, [1, "length"])}}, mean),
        ({"inputs": {"attention_mask": (TensorProto.FLOAT, ["rows", "length"])}}, mean),
        ({"inputs": {"past_key_values.0.key": (TensorProto.FLOAT, ["rows", 2, "past", 4])}}, mean),
        ({"external": "weights.bin"}, mean),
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


@pytest.mark.parametrize("threads", ["1,1", " 2 ", "0", "many", ""])
def test_any_number_of_threads_that_openmp_takes_or_ignores(tmp_path, monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    found = SentenceEmbedder(write_model(tmp_path), cache=False).transform(TEXTS)
    assert_allclose(found, expected(), atol=1e-6)


def test_html_gives_the_vector_of_what_it_shows(tmp_path):
    pages = [f"<div><p hidden>late</p><p>{text}</p></div>" for text in TEXTS]
    assert_allclose(SentenceEmbedder(write_model(tmp_path)).transform(pages), expected(), atol=1e-6)


def test_windows_read_on_where_the_model_stops(tmp_path):
    model = write_model(tmp_path, sentence_bert_config={"max_seq_length": 2})
    found = SentenceEmbedder(model, windows=2).transform(["card lost late lost parcel", "card"])
    first, second, short = expected(texts=["card lost", "late lost", "card"])
    both = len("card lost") * first + len(" late lost") * second
    assert_allclose(found, [both / np.linalg.norm(both), short], atol=1e-6)


def test_a_prefix_has_its_own_cached_vectors(tmp_path):
    embedder = SentenceEmbedder(write_model(tmp_path / "model"), cache=tmp_path / "cache")
    embedder.transform(TEXTS)
    found = embedder.set_params(prefix="late ").transform(TEXTS)
    assert_allclose(found, expected(texts=[f"late {text}" for text in TEXTS]), atol=1e-6)


def test_a_pickle_refuses_other_weights_beside_the_graph(tmp_path):
    embedder = SentenceEmbedder(write_model(tmp_path, external="weights.bin"))
    embedder.transform(TEXTS)
    pickled = pickle.dumps(embedder)
    (tmp_path / "weights.bin").write_bytes((TABLE**2).tobytes())
    with pytest.raises(ConfigError, match="files differ"):
        pickle.loads(pickled).transform(TEXTS)


def test_a_model_of_the_hub_keeps_its_revision_and_gets_its_external_weights(tmp_path, monkeypatch):
    def snapshot_download(name, revision, allow_patterns, **_):
        commit = revision or head
        snapshot = tmp_path / "snapshots" / commit
        snapshot.mkdir(parents=True, exist_ok=True)
        for path in (tmp_path / commit).glob("*.*"):
            if any(fnmatch(path.name, pattern) for pattern in allow_patterns):
                shutil.copy(path, snapshot)
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    write_model(tmp_path / "first", external="weights.bin")
    write_model(tmp_path / "second", table=TABLE**2)
    embedder, head = SentenceEmbedder("someone/moving", cache=False), "first"
    embedder.transform(["card"])
    head = "second"
    sentence_model._first_of.cache_clear()
    assert_allclose(pickle.loads(pickle.dumps(embedder)).transform(TEXTS), expected(), atol=1e-6)
    assert_allclose(embedder.fit_transform(TEXTS), expected(table=TABLE**2), atol=1e-6)


def test_empty_and_broken_texts(tmp_path):
    embedder = SentenceEmbedder(write_model(tmp_path))
    assert embedder.transform([]).shape == (0, 4)
    empty, missing, broken, plain = embedder.transform(["", None, "\ud83d", TEXTS[0]])
    assert np.isfinite([empty, broken]).all()
    assert_allclose(missing, empty)
    assert_allclose(plain, expected()[0], atol=1e-6)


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
    further = write_model(tmp_path / "further", inputs={"task_id": (TensorProto.INT64, [])})
    with pytest.raises(ConfigError, match="needs the input 'task_id'"):
        SentenceEmbedder(further).transform(TEXTS)
    with pytest.raises(ConfigError, match="Did you mean 'mean'"):
        SentenceEmbedder(further, pooling="means").transform(TEXTS)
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
