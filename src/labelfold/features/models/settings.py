"""What a model's files say on how to run it, read as sentence-transformers reads them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from labelfold.errors import ConfigError, suggest
from labelfold.features.models.files import ModelFiles
from labelfold.typing import Floats

_MAX_TOKENS = 512
# A tokenizer without a limit states 10^30.
_NO_LIMIT = 10**9

# By their names in sentence-transformers. Each takes an array of rows by tokens by dimensions,
# and the position of its first token in the text.
POOLINGS: dict[str, Callable[[Floats, int], Floats]] = {
    "cls": lambda tokens, _: tokens[:, 0],
    "max": lambda tokens, _: tokens.max(axis=1),
    "mean": lambda tokens, _: tokens.mean(axis=1),
    "mean_sqrt_len": lambda tokens, _: tokens.sum(axis=1) / tokens.shape[1] ** 0.5,
    "weightedmean": lambda tokens, at: np.average(tokens, 1, at + 1 + np.arange(tokens.shape[1])),
    "lasttoken": lambda tokens, _: tokens[:, -1],
}


class Settings(NamedTuple):
    """How a text becomes tokens, and how their vectors become one."""

    max_tokens: int
    poolings: list[str]
    lower_case: bool = False
    prefix: str = ""
    pools_prefix: bool = True


def read_settings(files: ModelFiles, truncation: int | None) -> Settings:
    """The settings, given the number of tokens at which ``tokenizer.json`` cuts a text."""
    transformer = files.modules.get("Transformer", "")
    stated = files.setting("sentence_bert_config.json", transformer)
    config = files.setting("config.json", transformer)
    limits = [
        files.setting("tokenizer_config.json", transformer).get("model_max_length"),
        config.get("max_position_embeddings"),
    ]
    limit = min((int(n) for n in limits if n and 0 < n < _NO_LIMIT), default=truncation)
    pooling = files.setting("config.json", files.modules.get("Pooling", "1_Pooling"))
    architecture = (config.get("architectures") or [""])[0]
    is_causal = architecture.endswith("ForCausalLM") and config.get("is_causal", True)
    prompts = files.setting("config_sentence_transformers.json")
    return Settings(
        stated.get("max_seq_length") or limit or _MAX_TOKENS,
        _poolings(pooling) or ["lasttoken" if is_causal and not pooling else "mean"],
        bool(stated.get("do_lower_case")),
        (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), ""),
        pooling.get("include_prompt", True),
    )


def read_settings_of_release_2(files: ModelFiles, truncation: int | None) -> Settings:
    """The few settings that 0.2.0 read. The models that it fitted rest on them."""
    limit = files.setting("sentence_bert_config.json").get("max_seq_length") or truncation
    return Settings(
        limit or _MAX_TOKENS, _poolings(files.setting("config.json", "1_Pooling")) or ["mean"]
    )


def pooling_named(name: str) -> str:
    """A key of ``POOLINGS``."""
    if (key := name.removesuffix("_tokens")) not in POOLINGS:
        raise ConfigError(f"Unknown pooling {name!r}. {suggest(name, POOLINGS)}")
    return key


def _poolings(stated: dict[str, Any]) -> list[str]:
    flags = {key.removesuffix("_tokens").removesuffix("_token") for key in stated if stated[key]}
    named = stated.get("pooling_mode") or [n for n in POOLINGS if f"pooling_mode_{n}" in flags]
    return [pooling_named(name) for name in ([named] if isinstance(named, str) else named)]
