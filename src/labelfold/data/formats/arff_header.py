"""The header of an ARFF file: its relation and attributes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from labelfold.errors import DataError

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"""\s*({QUOTED}|[^,'"][^,]*|)\s*(,|$)""")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|[^%]|(?<=[^\s}}'\"])%)*")
_ATTRIBUTE = re.compile(rf"""({QUOTED}|[^\s{{'"][^\s{{]*)\s*(.*)""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{3}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_TRUTH = {"false": 0.0, "true": 1.0, "no": 0.0, "yes": 1.0}

Kind = Literal["numeric", "flag", "nominal", "string", "date"]
_KINDS: dict[str, Kind] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "string",
    "date": "date",
}


@dataclass(frozen=True)
class Attribute:
    """A column. A flag is a nominal attribute of 0/1, -1/+1, no/yes or false/true.

    ``values`` are the declared values, and ``numbers`` what those of a flag stand for.
    """

    name: str
    kind: Kind
    values: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()


@dataclass(frozen=True)
class Header:
    """What precedes the data. ``n_lines`` counts up to and including ``@data``."""

    relation: str
    attributes: list[Attribute]
    n_lines: int


def parse_header(lines: list[str], path: Path) -> Header:
    """Read the declarations at the top of ``lines``."""
    relation = ""
    attributes: dict[str, Attribute] = {}
    for number, line in enumerate(lines, start=1):
        if not (line := without_comment(line)):
            continue
        keyword, rest = (*line.split(maxsplit=1), "")[:2]
        if "%" in keyword:
            keyword, rest = keyword.partition("%")[0], ""
        try:
            match keyword.lower():
                case "@relation":
                    relation = unquote(rest)
                case "@attribute":
                    attribute = _parse_attribute(rest)
                    if attributes.setdefault(attribute.name, attribute) is not attribute:
                        raise ValueError(f"the attribute {attribute.name!r} is declared twice")
                case "@data" if attributes and not rest:
                    return Header(relation, list(attributes.values()), number)
                case "@data":
                    raise ValueError("@data must follow the attributes, on a line of its own")
                case _:
                    raise ValueError(f"expected @relation, @attribute or @data, not {line[:40]!r}")
        except ValueError as error:
            raise DataError(f"{path}, line {number}: {error}.") from None
    raise DataError(f"{path}: there is no @data line; the file is empty or cut short.")


def without_comment(line: str) -> str:
    """A line without outer space and without its comment. A ``%`` inside a word starts none."""
    if "%" in line and (match := _BEFORE_COMMENT.match(line)):
        line = match.group()
    return line.strip()


def before_percent(line: str) -> str:
    """A line up to its first ``%`` outside quotes, which for Weka always starts a comment."""
    return re.sub(rf"({QUOTED})|%.*", lambda match: match[1] or "", line).strip()


def split_values(text: str, *, several: bool = True) -> list[str]:
    """Split at the commas outside quotes or, if there are none and ``several`` are due, at spaces.

    The quotes stay, since ``'?'`` is not ``?``. As in Weka, commas at the end mean nothing.
    """
    text = text.strip().rstrip(", \t")
    if several and "," not in (re.sub(QUOTED, "", text) if "'" in text or '"' in text else text):
        values = re.findall(rf"(?:{QUOTED})(?!\S)|\S+", text)
        if all(value[0] not in "'\"" or re.fullmatch(QUOTED, value) for value in values):
            return values
    if "'" not in text and '"' not in text:
        return [value.strip() for value in text.split(",")]
    values, position = [], 0
    while True:
        match = _VALUE.match(text, position)
        value = match[1].strip() if match else ""
        if not match or (value.startswith(("'", '"')) and not re.fullmatch(QUOTED, value)):
            raise ValueError(f"a quote is not closed, or text follows it: {text[position:][:40]!r}")
        values.append(value)
        if not match[2]:
            return values
        position = match.end()


def unquote(token: str) -> str:
    """The text that a possibly quoted token stands for."""
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(_unescape, token[1:-1])


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPED.get(code, code if code in "\\'\"%" else match[0])
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


def _parse_attribute(text: str) -> Attribute:
    if not (match := _ATTRIBUTE.fullmatch(text)):
        raise ValueError(f"expected an attribute's name and type, not {text[:40]!r}")
    name, declaration = unquote(match[1]), match[2]
    if declaration.startswith("{") and declaration.endswith("}"):
        values = tuple(map(unquote, split_values(declaration[1:-1])))
        if len(set(values)) < len(values):
            raise ValueError(f"the attribute {name!r} declares a value twice")
        numbers = _flag_numbers(values)
        return Attribute(name, "flag" if numbers else "nominal", values, numbers)
    # A date may be followed by its format, and a number by its range.
    kind = re.split(r"[\s\[(%]", declaration.lower(), maxsplit=1)[0]
    if kind not in _KINDS:
        raise ValueError(
            f"the attribute {name!r} has the type {declaration[:40]!r}; supported are numeric, "
            "{values}, string and date, and a name with spaces needs quotes"
        )
    return Attribute(name, _KINDS[kind])


def _flag_numbers(values: tuple[str, ...]) -> tuple[float, ...]:
    try:
        numbers = tuple(_TRUTH[v.lower()] if v.lower() in _TRUTH else float(v) for v in values)
    except ValueError:
        return ()
    distinct = set(numbers)
    is_flag = len(distinct) == len(numbers) and (distinct <= {0, 1} or distinct <= {-1, 1})
    return numbers if is_flag else ()
