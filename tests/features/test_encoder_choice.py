import pytest
from numpy.testing import assert_allclose

from labelfold.errors import ConfigError
from labelfold.features.encoder_choice import MULTILINGUAL_MODEL, Encoder, choose_encoder
from labelfold.features.models import files
from tests.features.tiny_models import TABLE, TEXTS, expected, write_model

ENGLISH, GERMAN = "My card was lost in the post", "Ich habe das Paket nicht bekommen"


def test_a_stored_encoder_notices_a_replaced_model_and_follows_a_moved_one(tmp_path):
    encoder, _ = choose_encoder(TEXTS, str(write_model(tmp_path / "here")), pooling="max")
    encoder = Encoder.model_validate_json(encoder.model_dump_json())
    (tmp_path / "here").rename(tmp_path / "there")
    with pytest.raises(ConfigError, match=r"no model in .*here.*--embed-model"):
        encoder.embedder().transform(TEXTS)
    write_model(tmp_path / "here", table=TABLE**2)
    with pytest.raises(ConfigError, match="files differ"):
        encoder.embedder().transform(TEXTS)
    with pytest.raises(ConfigError, match="files differ"):
        encoder.moved_to(tmp_path / "here")
    found = encoder.moved_to(tmp_path / "there").embedder().transform(TEXTS)
    assert_allclose(found, expected(lambda tokens: tokens.max(axis=0)), atol=1e-6)


def test_a_copy_of_the_default_model_with_further_files_stands_for_it(embedder, tmp_path):
    source = files.ModelFiles(files.DEFAULT_MODEL).folder
    for name in ("onnx", "tokenizer.json"):
        (tmp_path / name).symlink_to(source / name)
    (tmp_path / "tokenizer_config.json").write_text('{"model_max_length": 512}')
    moved, texts = Encoder.of_release_2(files.DEFAULT_MODEL).moved_to(tmp_path), ["a " * 200 + "b"]
    assert_allclose(moved.embedder().transform(texts), embedder.transform(texts), atol=1e-6)


def test_the_user_is_told_how_many_texts_are_read_only_in_part(tmp_path):
    model = str(write_model(tmp_path, sentence_bert_config={"max_seq_length": 2}))
    (note,) = choose_encoder(TEXTS, model)[1]
    assert "first 2 tokens, and about 25% of the texts are longer" in note
    assert choose_encoder(["card lost"], model)[1] == []


def test_windows_are_the_default_only_past_a_template(tmp_path):
    model = str(write_model(tmp_path, sentence_bert_config={"max_seq_length": 6}))
    subjects = [" ".join(f"w{row}x{word}" for word in range(8)) for row in range(50)]
    mails = [f"Dear team we hope you are well {subject}" for subject in subjects]
    assert choose_encoder(subjects, model)[0].windows == 1
    encoder, (note,) = choose_encoder(mails, model)
    assert (encoder.windows, "template" in note) == (4, True)
    encoder, (note,) = choose_encoder(mails, model, windows=2)
    assert (encoder.windows, "first 12 tokens" in note) == (2, True)


@pytest.mark.parametrize(
    ("n_german", "model"),
    [(0, files.DEFAULT_MODEL), (30, MULTILINGUAL_MODEL), (100, MULTILINGUAL_MODEL)],
)
def test_the_default_model_goes_by_the_languages(monkeypatch, n_german, model):
    monkeypatch.setattr(Encoder, "pinned", lambda self: self)
    monkeypatch.setattr("labelfold.features.encoder_choice._with_windows", lambda e, *_: (e, []))
    encoder, notes = choose_encoder([GERMAN] * n_german + [ENGLISH] * (100 - n_german))
    assert (encoder.model, len(notes)) == (model, bool(n_german))


def test_words_stand_in_for_a_multilingual_model_that_cannot_run(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: tmp_path)
    monkeypatch.setattr(files, "find_spec", lambda name: name != "sentence_transformers")
    monkeypatch.setattr("labelfold.features.encoder_choice.MULTILINGUAL_MODEL", "someone/no-onnx")
    encoder, (note,) = choose_encoder([GERMAN])
    assert encoder is None
    assert "only words are used" in note
    assert "labelfold[torch]" in note
