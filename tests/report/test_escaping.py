import pytest

from labelfold.report.escaping import figure_text, markdown
from labelfold.report.latex_text import latex, unsupported
from labelfold.report.study.naming import slug


def test_markup_stays_text():
    assert latex("50%_a&b $x$ \\") == r"50\%\_a\&b \$x\$ \textbackslash{}"
    assert markdown("<b>a|b</b>\n_x_ a_b") == r"\<b\>a\|b\</b\> \_x\_ a_b"
    assert figure_text("$x$") == r"\$x\$"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("LLSF, λ≤0.1", r"LLSF, $\lambda$$\leq$0.1"),
        ("\N{MICRO SIGN}-SVM 𝜆", r"$\mu$-SVM $\lambda$"),
        ("ℓ₂ x⁻¹", r"$\ell$$_\mathrm{2}$ x$^{-}$$^\mathrm{1}$"),
        ("cafe\N{COMBINING ACUTE ACCENT} ％", r"café \%"),
        ("Ελληνικά", "Ελληνικά"),
    ],
)
def test_symbols_become_formulas_and_words_stay(text, expected):
    assert latex(text) == expected


def test_other_scripts_are_named():
    assert unsupported(latex("é λ – ą 5° 日本 日")) == "日本"


def test_file_names_are_plain_and_distinct():
    names = [slug(text) for text in ["a_b", "a/b", "a b", "A_b", "../a", "日本", "中国"]]
    assert names[0] == "a_b"
    assert len(set(names)) == len(names)
    assert all(name.isascii() and name.replace("_", "").isalnum() for name in names)
