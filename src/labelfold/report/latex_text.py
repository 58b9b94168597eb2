"""A user's text as LaTeX that pdfLaTeX compiles without further packages."""

import re
import unicodedata

from labelfold.report.escaping import one_line

_SPECIAL = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a table row these would be read as arguments of the line break before.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
}
_COMMANDS = """
± pm  ∓ mp  × times  · cdot  ÷ div  ∗ ast  ⋆ star  ∘ circ  ○ circ  • bullet  ● bullet  † dagger
↑ uparrow  ↓ downarrow  ← leftarrow  → rightarrow  ↔ leftrightarrow  ⇒ Rightarrow
≤ leq  ≥ geq  ≠ neq  ≈ approx  ∼ sim  ≡ equiv  ∝ propto  ∞ infty  ℓ ell  ‖ Vert
∑ sum  ∏ prod  ∫ int  ∂ partial  ∇ nabla  √ surd  ⊕ oplus  ⊗ otimes  ∧ wedge  ∨ vee
∈ in  ∉ notin  ⊂ subset  ⊆ subseteq  ∪ cup  ∩ cap  ∅ emptyset  ∆ Delta
α alpha  β beta  γ gamma  δ delta  ε varepsilon  ζ zeta  η eta  θ theta  ι iota  κ kappa
λ lambda  μ mu  ν nu  ξ xi  π pi  ρ rho  ς varsigma  σ sigma  τ tau  υ upsilon  φ varphi
χ chi  ψ psi  ω omega  Γ Gamma  Δ Delta  Θ Theta  Λ Lambda  Ξ Xi  Π Pi  Σ Sigma  Υ Upsilon
Φ Phi  Ψ Psi  Ω Omega
"""
_FORMULAS = {sign: "\\" + name for sign, name in re.findall(r"(\S) (\w+)", _COMMANDS)}
# These have no command, as plain characters look the same.
_FORMULAS |= dict(zip("−′οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "-'oABEZHIKMNOPTX", strict=True))
# Four Greek letters in a row, or an accented one, make a word and no formula.
_PIECES = re.compile(r"[Ά-ώ]{4,}|[Ά-ώ]*[Ά-ΐΪ-ΰϊ-ώ][Ά-ώ]*|.")
_SCRIPTS = {"<sub>": "_", "<super>": "^"}


def latex(text: str) -> str:
    """Text for a paragraph or table cell, with Greek symbols and mathematical signs as formulas."""
    composed = unicodedata.normalize("NFC", one_line(text))
    return _PIECES.sub(lambda piece: _piece(piece[0]), composed)


def unsupported(text: str) -> str:
    """The letters and symbols beyond those of Europe's Latin alphabets, which pdfLaTeX lacks."""
    beyond = (c for c in dict.fromkeys(text) if c > "ž" and c not in "ȘșȚț€")
    return "".join(c for c in beyond if unicodedata.category(c)[0] in "LS")


def _piece(piece: str) -> str:
    if len(piece) > 1 or piece in _SPECIAL or piece.isascii():
        return _SPECIAL.get(piece, piece)
    # The micro sign and the mathematical alphabets are forms of plain letters, as "₂" is of "2".
    plain = piece if piece in _FORMULAS else unicodedata.normalize("NFKC", piece)
    formula = _FORMULAS.get(plain)
    if script := _SCRIPTS.get(unicodedata.decomposition(piece).partition(" ")[0]):
        return rf"${script}{{{formula}}}$" if formula else rf"${script}\mathrm{{{plain}}}$"
    if formula:
        return f"${formula}$"
    return latex(plain) if plain.isascii() else piece
