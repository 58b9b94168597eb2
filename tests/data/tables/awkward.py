"""Seeded tables with awkward cells, each with a way to read it that labelfold has no part in."""

import csv
import io
import json
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import compress

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from labelfold.data.tables.retagging import write_tags

N_ROWS = 12
TAGS = ["billing", "login", "refund"]
OPTIONS = {"labels": "tags", "text": "body", "id": "id"}
TEXTS = [
    *("+44 20 7946 0000", "-", "00501", "1.10", "1e5", "NA", "#N/A", "TRUE", "", "  lead", "end  "),
    *("=1+1", " =A1", "@ann", "- item", "'=done", "=it's'", 'say "hi"', '"', "a,b;c|d", "a\tb"),
    *(
        "a\nb",
        "a\r\nb",
        "a\rb",
        "back\\slash",
        "_x0020_",
        "_x005F_",
        "<a>&amp;",
        "café €",
        "a\x0bb",
    ),
]
UNICODE = ["日本語", "😀", "a\ufffeb", "e\u0301", "a\u2028b", "\xa0", "＝1"]
NAMES = [
    *("a, b", "a; b", "a|b", 'say "x"', "it's", "[x]", "(a, b)", "<b>", "{k: v}", "etc.", "=sum"),
    *("-x", "@home", "#hash", "c#", "2024", "007", "1.10", "NA", "none", "yes", "#N/A", "a b"),
    *("a/b", "a:b", "p=1", "x &amp; y", "1. first", "- dash", "日本", "é", "back\\n", "tag*"),
]


def tags_by_row(data, Y=None):
    return [set(compress(data.label_names, row)) for row in (data.Y if Y is None else Y)]


def export(own, out, tags=None, *, renamed=None, from_model=None, verbatim=True):
    """Write other tags or, without any, those that the table has."""
    tags = [sorted(row) for row in (tags_by_row(own.data) if tags is None else tags)]
    renamed = {name: name for name in own.data.label_names} if renamed is None else renamed
    names = list(dict.fromkeys([*renamed.values(), *(tag for row in tags for tag in row)]))
    from_model = [sorted(row) for row in from_model or [[]] * len(tags)]
    return write_tags(
        own, out, tags, names=names, renamed=renamed, from_model=from_model, verbatim=verbatim
    )


def decide(rng, data, names):
    """Random renames, merges, removals and answers: each row's tags, and the labels' new names."""
    pool = [*data.label_names, *rng.sample(names, 2)]
    renamed = {old: rng.choice([old, rng.choice(pool)]) for old in data.label_names}
    if rng.random() < 0.3:
        del renamed[rng.choice(data.label_names)]
    present = sorted({*renamed.values(), *pool[-2:]})
    tags = [{renamed[tag] for tag in row if tag in renamed} for row in tags_by_row(data)]
    for _ in range(len(tags) // 2 + 1):
        rng.choice(tags).symmetric_difference_update([rng.choice(present)])
    tags[0].add(present[0])
    return tags, renamed


def base(rng, texts):
    tags = [TAGS, *(rng.sample(TAGS, rng.randrange(3)) for _ in range(N_ROWS - 1))]
    return {
        "id": [f"{rng.choice(['0', '-', '=', 'r'])}{n}" for n in range(N_ROWS)],
        "body": rng.choices(texts, k=N_ROWS),
        "tags": tags,
        "note": rng.choices(texts, k=N_ROWS),
    }


def make_csv(rng, path):
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
    columns = base(rng, TEXTS + UNICODE * (encoding != "cp1252"))
    columns["tags"] = list(map(rng.choice([",", "; ", "|"]).join, columns["tags"]))
    delimiter = "\t" if path.suffix == ".tsv" else rng.choice(",;")
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n", "\r"])
    header = rng.sample(list(columns), len(columns))
    rows = [header, *zip(*map(columns.get, header), strict=True)]
    rows.insert(rng.randrange(2, N_ROWS), rng.choice([header, []]))
    lines = []
    for row in [["Tickets of May"]] * rng.randrange(2) + rows:
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue()[:-2])
    path.write_bytes((end.join(lines) + rng.choice([end, ""])).encode(encoding))

    def read(path):
        raw = path.read_bytes()
        text = raw.decode("utf-8-sig" if raw.startswith(b"\xef\xbb\xbf") else encoding)
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        names, *body = [row for row in rows if len(row) > 1]
        body = [row for row in body if row != names]
        return dict(zip(names, zip(*body, strict=True), strict=True))

    return read


def make_json(rng, path):
    columns = base(rng, [*TEXTS, *UNICODE, "cut \ud83d"])
    spelled = ["1.10", "1E400", "-0", "12345678901234567890123", "null", "true", '{"a": {}}', "[]"]
    spelled += ["0.1000000000000000055", "[" * 200 + "]" * 200, '"}{"']
    indent = rng.choice([None, 2]) if path.suffix == ".json" else None
    separators = rng.choice([(",", ":"), (", ", ": ")])
    objects = []
    for row in zip(*columns.values(), strict=True):
        pairs = [*zip(columns, row, strict=True), *[("value", "VALUE")] * rng.randrange(2)]
        record = dict(rng.sample(pairs, len(pairs)))
        if not record["tags"] and rng.random() < 0.5:
            del record["tags"]
        text = json.dumps(record, ensure_ascii=False, indent=indent, separators=separators)
        objects.append(text.replace('"VALUE"', rng.choice(spelled)))
    text = rng.choice(["\n", "\r\n", "\n\n"]).join(objects)
    if path.suffix == ".json":
        text = rng.choice(["[%s]\n", '{"total": 1.50, "items": [%s]}']) % ",\n".join(objects)
    path.write_bytes(text.encode(errors="backslashreplace"))

    def read(path):
        exact = {"parse_float": str.encode, "parse_int": str.encode}
        if path.suffix == ".json":
            found = json.loads(path.read_bytes(), **exact)
            records = found["items"] if isinstance(found, dict) else found
        else:
            records = [json.loads(line, **exact) for line in path.read_bytes().splitlines() if line]
        names = dict.fromkeys(name for record in records for name in record)
        return {name: [record.get(name, ...) for record in records] for name in names}

    return read


ARROW = {
    "nanoseconds": (pa.timestamp("ns", "Asia/Tokyo"), [1_700_000_000_123_456_789, 1]),
    "clock": (pa.time64("ns"), [1, 86_399_999_999_999]),
    "span": (pa.duration("ns"), [1, -5]),
    "far": (pa.date32(), [date(1850, 1, 1), 3_000_000]),
    "uint64": (pa.uint64(), [2**64 - 1, 0]),
    "int8": (pa.int8(), [-128, 5]),
    "float32": (pa.float32(), [0.1, float("inf")]),
    "decimal": (pa.decimal128(30, 4), [Decimal("1.1000"), Decimal("12345678901234567890.1234")]),
    "map": (pa.map_(pa.int32(), pa.string()), [[(1, "a")], []]),
    "struct": (pa.struct([("a", pa.list_(pa.int16()))]), [{"a": [1]}, {"a": None}]),
    "bytes": (pa.binary(), [b"\xff\x00", b"plain"]),
    "category": (pa.dictionary(pa.int8(), pa.string()), ["b", "a"]),
    "nothing": (pa.null(), [None]),
}


def make_parquet(rng, path):
    frame = pd.DataFrame(base(rng, TEXTS + UNICODE), index=rng.sample(range(99), N_ROWS))
    if rng.random() < 0.5:
        frame["tags"] = frame["tags"].str.join(";").astype(rng.choice(["str", "category"]))
    table = pa.Table.from_pandas(frame)
    for name, (kind, values) in rng.sample(list(ARROW.items()), 7):
        table = table.append_column(name, pa.array(rng.choices([*values, None], k=N_ROWS), kind))
    pq.write_table(table, path, compression=rng.choice(["zstd", "none"]))

    def read(path):
        table = pq.read_table(path)
        codec = pq.read_metadata(path).row_group(0).column(0).compression
        columns = {field.name: (field, table[field.name]) for field in table.schema}
        return columns | {"": (table.schema.metadata, codec, table.schema.field("tags").type)}

    return read


def make_workbook(rng, path):
    columns = base(rng, TEXTS + UNICODE)
    columns["tags"] = list(map(", ".join, columns["tags"]))
    values = [1, 0.25, True, datetime(2024, 1, 2, 3, 4), time(9, 30), timedelta(2), 10**15 - 1]
    columns["value"] = rng.choices(values, k=N_ROWS)
    top = rng.randrange(3)
    with xlsxwriter.Workbook(path, {"default_date_format": "dd.mm.yy hh:mm"}) as book:
        book.add_worksheet("About").write_formula(0, 0, "=COUNTA(Data!A:A)", value=13)
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        for j, (name, cells) in enumerate(columns.items()):
            sheet.write(top, j, name, bold)
            for i, cell in enumerate(cells, start=top + 1):
                if not isinstance(cell, str):
                    sheet.write(i, j, cell)
                elif cell:
                    sheet.write_string(i, j, cell, rng.choice([bold, None]))
        sheet.write(top, 5, "double")
        for i in range(top + 1, top + N_ROWS + 1):
            sheet.write_formula(i, 5, "=2*ROW()", value=2 * i + 2)
        sheet.write_comment(top, 0, "Do not sort")
        (chart := book.add_chart({"type": "line"})).add_series({"values": "=Data!$F$4:$F$9"})
        sheet.insert_chart("K2", chart)

    def read(path):
        found = {}
        for is_value in (False, True):
            sheet = openpyxl.load_workbook(path, data_only=is_value, read_only=True)["Data"]
            for name, *cells in zip(*sheet.iter_rows(min_row=top + 1), strict=True):
                kept = [c.value is not None and (c.value, c.number_format, c.font.b) for c in cells]
                found.setdefault(name.value, []).append(kept)
        with zipfile.ZipFile(path) as archive:
            others = set(archive.namelist()) - {"xl/worksheets/sheet2.xml", "xl/workbook.xml"}
            return found | {"": {name: archive.read(name) for name in others}}

    return read


MAKERS = {
    ".csv": make_csv,
    ".tsv": make_csv,
    ".jsonl": make_json,
    ".json": make_json,
    ".parquet": make_parquet,
    ".xlsx": make_workbook,
}
