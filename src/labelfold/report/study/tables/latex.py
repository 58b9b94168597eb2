"""Writing a table for a paper in LaTeX."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from labelfold.report.latex_text import latex, unsupported
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import Cell, Table

# Unicode leaves the code points from here to private use.
_PRIVATE = 0x100000
_LONG_TEXT = 80


def with_latex_titles(study: StudyResults) -> tuple[StudyResults, dict[int, str]]:
    """The study with one private character for each title that has a LaTeX form, and those forms.

    The character passes through every caption, heading and escape, to be replaced at the end.
    """
    forms: dict[int, str] = {}

    def stand_in(title: str, latex_title: str | None) -> str:
        if not latex_title:
            return title
        forms[code := _PRIVATE + len(forms)] = f"{{{latex_title}}}"
        return chr(code)

    methods = {
        name: method | {"title": stand_in(method["title"], method.get("latex_title"))}
        for name, method in study.methods.items()
    }
    measures = {
        name: replace(metric, title=stand_in(metric.title, metric.latex_title))
        for name, metric in study.measures.items()
    }
    return (replace(study, methods=methods, measures=measures) if forms else study), forms


def as_latex(table: Table, study: StudyResults, forms: Mapping[int, str]) -> str:
    """A float to include in a paper, shrunk to the line width if it is wider."""

    def entry(cell: Cell) -> str:
        body = rf"\textbf{{{latex(cell.text)}}}" if cell.best else latex(cell.text)
        return rf"{body}\makebox[0pt][l]{{\,{latex(cell.mark)}}}" if cell.mark else body

    def line(row: Iterable[Cell]) -> str:
        return " & ".join(map(entry, row)) + r" \\"

    def heading(text: str) -> str:
        parts = [latex(part) for part in text.split(",\n")]
        return r"\shortstack[r]{" + r"\strut\\".join(parts) + "}" if len(parts) > 1 else parts[0]

    columns = ["r" if table.is_numeric(i) else "l" for i in range(len(table.header))]
    if table.ends_in_prose and any(len(row[-1].text) > _LONG_TEXT for row in table.rows):
        columns[-1] = r"p{1.1\linewidth}"
    kind, places = ("table*", "tp") if study.style.wide else ("table", "htbp")
    lines = [
        rf"\begin{{{kind}}}[{places}]",
        r"\centering",
        rf"\caption{{{latex(f'{table.title}. {table.note}'.strip())}}}",
        rf"\label{{tab:{study.name}:{table.name}}}",
        r"\smallskip",
        *([r"\setlength{\tabcolsep}{8pt}"] if table.has_marks else []),
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(columns)}}}",
        r"\toprule",
        " & ".join(map(heading, table.header)) + r" \\",
        r"\midrule",
        *map(line, table.rows),
        *([r"\midrule", *map(line, table.footer)] if table.footer else []),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    text = "\n".join(lines).translate(forms)
    needs = r"% Needs \usepackage{booktabs,graphicx}"
    if others := unsupported(text):
        needs += f", and LuaLaTeX or XeLaTeX with a font that has {others[:20]}"
    elif not text.isascii():
        needs += r", and for some accents \usepackage[T1]{fontenc}"
    return f"{needs}\n{text}\n"
