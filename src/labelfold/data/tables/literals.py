"""Lists and objects that were printed into a cell: by JSON, Python, NumPy, R or Java."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_STRING = r"""[ub]?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_WORD = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[Tt]rue|[Ff]alse|TRUE|FALSE"
_FUNCTIONS = r"(?:np|numpy)\.\w+|array|tensor|list|set|frozenset|c|List|WrappedArray|Array[A-Z]\w+"
_CALL = rf"(?:{_FUNCTIONS})?\("
_TOKEN = re.compile(
    rf"""[\s,]*(?:(?P<string>{_STRING})|(?P<open>[\[{{]|{_CALL})|(?P<close>[\]}})])|(?P<colon>:|=>?)
    |(?:(?P<word>{_WORD})|(?P<nothing>None|null|nan|NaN|NULL)|(?P<type>dtype=[^)]*))(?=[\s,:\]}})])
    )""",
    re.S | re.X,
)
_START = re.compile(rf"[\[{{]|{_CALL}")
_CLOSING = {"[": "]", "{": "}", "(": ")"}
_MAX_DEPTH = 50
_COLON = object()


def parse_literal(text: str) -> list[Any] | dict[str, Any] | None:
    """The list or object that ``text`` spells, if it does. Nothing is evaluated.

    Commas are optional, since NumPy prints none.
    """
    if text.startswith(('"[', '"{')) and re.fullmatch(_STRING, text, re.S):
        # JSON that was encoded twice.
        text = _unquote(text)
    if not _START.match(text) or re.fullmatch(r"\([^,'\"]+\)", text):
        return None
    try:
        tokens = _tokens(text)
        value = _container(next(tokens)[1], tokens, 0)
        if next(tokens, None) is not None:
            return None
    except (ValueError, StopIteration):
        return None
    return value if isinstance(value, dict | list) else [value]


def parse_unquoted(text: str) -> list[Any] | dict[str, Any] | None:
    """As ``parse_literal``, for the words without quotes that Java and Spark print."""
    if not (start := _START.match(text)) or start[0] == "(":
        return None
    # A colon belongs to a word, as in [type:bug], unless there are objects.
    ends = r",\[\]{}():=" if re.search(r"\{[^,{}]+[:=]", text) else r",\[\]{}()"
    word = rf"{_STRING}|{_CALL}|=>|([^\s{ends}][^{ends}]*)"
    return parse_literal(re.sub(word, lambda m: json.dumps(m[1].strip()) if m[1] else m[0], text))


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    position = 0
    while position < len(text):
        if not (token := _TOKEN.match(text, position)) or not token.lastgroup:
            raise ValueError("not a literal")
        position = token.end()
        yield token.lastgroup, token[token.lastgroup]


def _container(opening: str, tokens: Iterator[tuple[str, str]], depth: int) -> Any:
    items: list[Any] = []
    while (token := next(tokens)) != ("close", _CLOSING[opening[-1]]):
        match token:
            case "open", bracket if depth < _MAX_DEPTH:
                items.append(_container(bracket, tokens, depth + 1))
            case "string", string:
                items.append(_unquote(string.lstrip("ub")))
            case "word", word:
                items.append(_as_number(word))
            case "nothing", _:
                items.append(None)
            case "colon", _:
                items.append(_COLON)
            case "open" | "close", _:
                raise ValueError("the brackets do not match")
    if _COLON in items:
        keys, colons, values = items[0::3], items[1::3], items[2::3]
        if opening != "{" or colons != [_COLON] * len(keys) or _COLON in keys + values:
            raise ValueError("not an object")
        return dict(zip(map(str, keys), values, strict=True))
    # array([1, 2]) and np.str_('a') only wrap a value.
    return items[0] if len(items) == 1 and opening not in ("[", "{", "(") else items


def _as_number(word: str) -> int | float | str:
    """A number stays text where that keeps its spelling, since 1.10 may be a tag."""
    with suppress(ValueError):
        number = int(word) if word.isdecimal() else float(word)
        if str(number) == word and not word.endswith(".0"):
            return number
    return word


def _unquote(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    # Only JSON writes a character as two surrogates, and only Python writes \x escapes.
    with suppress(ValueError):
        return json.loads(string)
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(string)
    return string[1:-1]
