"""Damage to YAML and CSV that keeps most of a file's structure, so that it gets past the parser."""

import copy
import json
import re
from pathlib import Path
from random import Random

from tactree.core.document import Items, Scalar, read_yaml

NUMBERS = (
    *(
        "0",
        "-0",
        "-1",
        "1",
        "2",
        "0.5",
        "1000",
        "100000",
        "999999999",
        "1e12",
        "1e-6",
        "1e-9",
        "1e-30",
        "1e-320",
    ),
    *("1e30", "-1e30", "1e308", "-1e308", "1e999", "9" * 400, "9" * 5000, "nan", "-inf", "٣", "1²"),
)
WORDS = (
    *("", "null", "true", "no", "none", "[]", "{}", "[[]]", "[null]", "{a: b}", "[1, 2, 3]", "-z"),
    *("$", "$$", "$x", "$frames", "$frames.", "$postures", "$failure", "$stop_requested", "1 / 0"),
    *("'1,5 mm'", "1 mm^9*mm^9", "1 Ym^9*Ym^9", "1 degC", "1 dB", "1 nan", "1 inf", "5 %", "1 _"),
    *(".", "~nobody/x", "x" * 5000, "a/b", "a.0", "a.999", "world", "arm/hand", "é"),
    *(
        '"\\0"',
        '"\\e[2J"',
        '"a\\nb"',
        '"\\u202eabc"',
        '"\\ud800"',
        "𝔁",
        "ß",
        "İ",
        "“x”",
        "1\u00a0mm",
    ),
    *("*unknown", "&self [*self]", "!!python/name:os.system ''", "{<<: 1}", "{? [a]: b}"),
    "[" * 30 + "]" * 30,
    "[" * 3000 + "]" * 3000,
    "(" * 45 + "1" + ")" * 45,
    "[&a0 x, " + ", ".join(f"&a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(9)) + "]",
    *("case.yaml", "./case.yaml", "other.yaml", "{between: [2, 1]}", "{between: [0, 1e308]}"),
    "{grid: {count: [100000, 100000, 100000], pitch: [1 mm, 1 mm, 1 mm]}}",
)
BYTES = (*(b"\0", b"\xff", b"\xef\xbb\xbf", b"\xc2\xa0", b"\xe2\x80\xa8"), *b'" , ; - [ }'.split())
BYTES += (b"\t", b"\r", b"\n", b"\n---\n", b": ", b"#", b"'")
CELLS = (
    *NUMBERS,
    "",
    " ",
    "a",
    "1,5",
    '"1,5"',
    '"',
    "=1+1",
    "\x1b[2J",
    "12:30",
    "2024-05-17 09:30:00",
)
UNITS = ("mm", "N", "deg", "ns", "counts", "", "-", "Ym^9*Ym^9", "mm^0", "1/s", "%", "degC", "nan")


def outline(path: Path):
    """A file as lists, dicts and the YAML of its scalars."""

    def plain(node):
        if isinstance(node, Scalar):
            return json.dumps(node.text) if re.search(r"[][{},:#]", node.text) else node.text
        if isinstance(node, Items):
            return list(map(plain, node.items))
        return {key: plain(value) for key, value in node.entries.items()}

    return plain(read_yaml(path))


def written(value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(written(item) or 'null' for item in value)}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {written(item)}' for key, item in value.items())}}}"
    return value


def damaged_yaml(original: dict, rng: Random) -> bytes:
    document = copy.deepcopy(original)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        if spots := list(_spots(document)):
            _change(*rng.choice(spots), spots, rng)
    text = "".join(f"{key}: {written(value)}\n" for key, value in document.items())
    return _spliced(text.encode(), rng)


def damaged_csv(text: str, rng: Random) -> bytes:
    rows = [line.split(",") for line in text.splitlines()]
    for _ in range(rng.choice((1, 1, 2, 3))):
        row, column = rng.randrange(len(rows)), rng.randrange(len(rows[0]))
        cell = rng.choice(CELLS)
        match rng.randrange(8):
            case 0:
                rows[0][column] += f" [{rng.choice(UNITS)}]"
            case 1:
                rows[0][column] = rng.choice([*rows[0], cell])
            case 2:
                rows = rows[: rng.choice((1, 2, 3, row + 1))]
            case 3:
                rows.insert(row, list(rng.choice(rows)))
            case 4:
                rows = [each[:column] + each[column + 1 :] or [""] for each in rows]
            case 5:
                for each in rows[rng.choice((1, row)) :]:
                    each[column] = cell
            case 6:
                for each in rows[1:]:
                    each[column] += ("e-300", "e-9", "e9", "e200")[row % 4]
            case _:
                rows[row][column] = cell
    return _spliced("\n".join(map(rng.choice(",,,,;\t").join, rows)).encode(), rng)


def damaged_xml(text: str, rng: Random) -> bytes:
    pieces = list(re.finditer(r'(?<==")[^"]*|(?<=[ "])[\d.]+|<\w+ [^<>]*/>|\w+="[^"]*"', text))
    old, new = rng.choice(pieces), rng.choice([rng.choice(pieces)[0], rng.choice(NUMBERS), ""])
    return _spliced((text[: old.start()] + new + text[old.end() :]).encode(), rng)


def _spots(value):
    """Each container, with each key or index in it."""
    if not isinstance(value, str):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _spots(value[key])


def _change(parent, key, spots, rng: Random) -> None:
    old, (other, other_key) = parent[key], rng.choice(spots)
    match rng.randrange(10):
        case 0:
            del parent[key]
        case 1 | 2:
            parent[key] = copy.deepcopy(other[other_key])
        case 3:
            parent[key] = rng.choice(([old], [old] * 300, {str(other_key): old}))
        case 4 if isinstance(parent, dict):
            parent[rng.choice((str(other_key), rng.choice(WORDS)))] = parent.pop(key)
        case 5 | 6 | 7 | 8 if isinstance(old, str) and re.search(r"\d", old):
            parent[key] = re.sub(r"\d[\d.]*", rng.choice(NUMBERS), old, count=1)
        case _:
            parent[key] = rng.choice(WORDS + NUMBERS)


def _spliced(data: bytes, rng: Random) -> bytes:
    if rng.random() < 0.9:
        return data
    spot = rng.randrange(len(data) + 1)
    return data[:spot] + rng.choice(BYTES) + data[spot + rng.choice((0, 1, len(data))) :]
