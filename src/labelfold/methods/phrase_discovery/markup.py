"""The markup that stays in plain text, whose words name no subject."""

import re

# Each piece has a bounded length, so that a search is linear. Pieces are grouped by how they start,
# which lets the search skip ahead.
_AFTER_A_SYMBOL = (
    # Jira: macros, attachments and mentions.
    r"\{(?i:code|noformat|quote|color|panel|anchor|expand)\b[^{}\n]{0,200}\}",
    r"![^\s!][^!\n]{0,200}\.(?i:png|jpe?g|gif)\b[^!\n]{0,80}!",
    r"\[[~^][^\[\]\n]{1,80}\]",
    # Markdown: a fence's language, a link's target, attributes and shortcodes.
    r"```[\w+#-]{1,20}(?=\r?\n)",
    r"\]\([^()\n]{1,300}\)",
    r"\{[#:.][^{}\n]{1,80}\}",
    r"\{\{[<%][^{}\n]{1,400}\}\}",
    r"\{%[^{}\n]{1,400}%\}",
    # BBCode, and pictures in mail.
    r"\[/?(?i:b|i|u|url|img|quote|code|list|color|size)(?:=[^\[\]\n]{0,200})?\]",
    r"\[(?:cid|image):[^\[\]\n]{1,200}\]",
)
_HEADERS = "From|To|Cc|Bcc|Sent|Date|Importance|Von|An|Gesendet|Datum|De|À|Envoyé|Para|Enviado|Van"
_SUBJECTS = "Subject|Betreff|Objet|Asunto|Onderwerp|R[eE]|Fwd?|FWD?|AW|WG"
# Jira's headings and the keys of mail headers, even where an export has lost the line breaks.
_WORDS = (r"h[1-6]\.(?=\s)", r"bq\.(?=\s)", rf"(?:{_HEADERS}|{_SUBJECTS}) ?:")
_QUOTED_MAIL = (
    rf"(?:{_HEADERS})\*{{0,2}} ?:.{{0,300}}",
    r"-{2,40} ?\w[\w ]{5,40}-{2,40}",
    r"Begin forwarded message:",
    r"(?:On|Am|Le|El|Op) .{0,200}\b(?:wrote|schrieb|a écrit|escribió|schreef)\b.{0,100}:",
)
_PATTERNS = (
    re.compile("|".join(_AFTER_A_SYMBOL)),
    re.compile(rf"\s(?:{'|'.join(_WORDS)})"),
    re.compile(rf"\n[> \t*]{{0,20}}(?:{'|'.join(_QUOTED_MAIL)})"),
)


def markup_of(text: str) -> str:
    """The pieces of markup in a text, one to a line. Two pieces may overlap."""
    return "\n".join(piece for pattern in _PATTERNS for piece in pattern.findall("\n" + text))
