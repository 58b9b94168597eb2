"""The options that say how to read a file, shared by the commands that read one."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from labelfold.data.options import ReadOptions

File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, xlsx, Parquet, JSON, JSON Lines, fastText, ARFF, .mat, .rda or svmlight.",
    ),
]


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one flag for each reading option. It gets those set as ``options``, a dict."""
    flags = [_flag(name) for name in ReadOptions.model_fields if name not in ("test", "validation")]

    @wraps(command)
    def gathering(**arguments: Any) -> None:
        options = {flag.name: arguments.pop(flag.name) for flag in flags}
        command(**arguments, options={k: v for k, v in options.items() if v is not None})

    own = [each for each in signature(command).parameters.values() if each.name != "options"]
    gathering.__signature__ = signature(command).replace(parameters=own + flags)  # type: ignore[attr-defined]
    return gathering


def _flag(name: str) -> Parameter:
    field = ReadOptions.model_fields[name]
    kind: Any = list[str] if list[Any] in get_args(field.annotation) else str
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        metavar=field.title,
        help=f"{field.description}{'' if kind is str else ' May be repeated.'}",
        rich_help_panel="Reading the file",
        show_default=False,
    )
    annotation = Annotated[kind | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
