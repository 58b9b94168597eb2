"""Write tickets.csv and new_tickets.csv, made-up support tickets, into the current folder.

Five topics have a tag and three have none. A tenth of the tags that are due are left off.
"""

import csv
import io
import random
import sys
from pathlib import Path

TAGGED = {
    "billing": (
        "My {invoice|card|statement} shows {a double charge|the wrong amount|an unknown charge}.",
        "I was {charged|billed} {twice|too much} on the last {invoice|statement}.",
    ),
    "login": (
        "I cannot {log in|sign in} after the password {reset|change}.",
        "The {login|sign in} page {rejects|refuses} my {password|verification code}.",
    ),
    "refund": (
        "Please {refund|reimburse} my {order|purchase}, I want my money back.",
        "I {returned|sent back} the item and still have no {refund|money back}.",
    ),
    "shipping": (
        "The {parcel|package} is {late|lost} and the {tracking|courier} says nothing.",
        "The {courier|delivery driver} left my {parcel|package} at the wrong address.",
    ),
    "crash": (
        "The app {crashes|freezes} {on startup|after the update} on my {phone|tablet}.",
        "Since the update the app {shows a blank screen|crashes|freezes}.",
    ),
}
UNTAGGED = (
    (
        "The {CSV|Excel} export {is empty|drops columns|never finishes}.",
        "How do I export my {report|history} to {a spreadsheet|CSV|Excel}?",
    ),
    (
        "{Erase|Delete} my personal data, as {GDPR|privacy law} requires.",
        "Which personal data do you {keep|share}? I have a {privacy|GDPR} concern.",
    ),
    (
        "My {coupon|voucher} gives no discount at checkout.",
        "The discount {coupon|voucher} is {expired|invalid} at checkout.",
    ),
)
OPENINGS = ("", "", "Hello. ", "Hi there. ", "Good morning. ", "Second time I ask. ")
ENDINGS = ("", "", " Thanks.", " Please help.", " This is urgent.", " Any news?")


def fill(template: str, rng: random.Random) -> str:
    """Choose one of each {a|b}."""
    parts = template.replace("}", "{").split("{")
    return "".join(rng.choice(part.split("|")) for part in parts)


def make_ticket(rng: random.Random) -> tuple[str, str]:
    """A text on one or two topics, and its tags."""
    topics = rng.sample([*TAGGED.items(), *(("", t) for t in UNTAGGED)], rng.choice((1, 1, 2)))
    sentences = " ".join(fill(rng.choice(templates), rng) for _, templates in topics)
    tags = [tag for tag, _ in topics if tag and rng.random() > 0.1]
    return rng.choice(OPENINGS) + sentences + rng.choice(ENDINGS), ", ".join(tags)


def as_csv(rows: list[tuple[str, ...]]) -> bytes:
    """The contents of a CSV file."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def write_tickets(folder: Path) -> None:
    """Write 600 tickets with tags, and 20 newer ones without."""
    rng = random.Random(0)
    tickets = [(f"T-{1001 + number}", *make_ticket(rng)) for number in range(620)]
    files = {
        folder / "tickets.csv": as_csv([("id", "body", "tags"), *tickets[:600]]),
        folder / "new_tickets.csv": as_csv([("id", "body"), *(row[:2] for row in tickets[600:])]),
    }
    for path, contents in files.items():
        if path.exists() and path.read_bytes() != contents:
            sys.exit(f"{path} already exists, with other contents. Nothing was written.")
    for path, contents in files.items():
        path.write_bytes(contents)


if __name__ == "__main__":
    write_tickets(Path())
