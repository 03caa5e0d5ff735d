import json

import pytest

from tablestage.config.errors import UserError
from tablestage.inference.embedded import convert, files
from tablestage.inference.speech.files import ensure_speech_model


def test_an_interrupted_download_or_conversion_is_done_again_and_a_finished_one_is_not(tmp_path, monkeypatch):
    outcomes = iter([KeyboardInterrupt, None])

    def converting(folder, target):
        target.write_bytes(b"half")
        if interruption := next(outcomes):
            raise interruption
        target.write_bytes(b"whole")

    def cut_off(*_, **__):
        raise ConnectionError("peer closed connection")

    monkeypatch.setattr(convert, "convert", converting)
    monkeypatch.setattr(convert, "check_convertible", lambda folder: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", cut_off)
    with pytest.raises(UserError, match=r"Can't download owner/model.*peer closed connection"):
        files.ensure_model("owner/model", tmp_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: tmp_path)
    with pytest.raises(KeyboardInterrupt):
        files.ensure_model("owner/model", tmp_path)
    assert not files.model_path("owner/model", tmp_path).exists()
    assert [files.ensure_model("owner/model", tmp_path).read_bytes() for _ in range(2)] == [b"whole"] * 2


def test_weights_of_another_family_are_refused_with_the_way_forward(tmp_path):
    for name in ("config", "tokenizer", "tokenizer_config"):
        (tmp_path / f"{name}.json").write_text(json.dumps({"model_type": "qwen3"}))
    with pytest.raises(UserError, match=r"give --model a \.gguf file"):
        files.ensure_model(str(tmp_path), tmp_path / "cache")


@pytest.mark.parametrize("model", ["~nobody-at-all/small.gguf", "x" * 300])
def test_a_path_that_the_system_cannot_look_up_is_the_users_mistake(tmp_path, model):
    with pytest.raises(UserError, match="model"):
        files.ensure_model(model, tmp_path)
    with pytest.raises(UserError, match="speech model"):
        ensure_speech_model(model, tmp_path, print)
