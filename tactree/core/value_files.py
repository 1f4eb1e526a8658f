"""Files of values, as `--values` takes them: what `--set` would say, as a YAML mapping."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from tactree.core.document import Items, Node, Scalar, Table, read_yaml, wrong
from tactree.core.errors import InputError

Files: TypeAlias = str | Path | Sequence[str | Path] | None


@contextmanager
def laid_over(files: Files, settings: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Later files over earlier ones, and `settings` over all. A mistake is placed in its file."""
    places, texts = {}, {}
    for file in [files] if isinstance(files, str | Path) else files or ():
        if not isinstance(table := read_yaml(file), Table):
            raise wrong(table, "a file of values", 'lines of "name: value"')
        table = table.without(*settings)
        for name, node in table.entries.items():
            places[f"--set {name}"] = table.key_places[name]
            texts[name] = node.text if isinstance(node, Scalar) else _inline(node)
    try:
        yield {**texts, **settings}
    except InputError as error:
        moved = (replace(it, place=places.get(it.place.file, it.place)) for it in error.problems)
        raise InputError(*sorted(moved)) from None


def _inline(node: Node) -> str:
    if isinstance(node, Scalar):
        return json.dumps(node.text, ensure_ascii=False) if node.quoted else node.text
    if isinstance(node, Items):
        return f"[{', '.join(map(_inline, node.items))}]"
    return f"{{{', '.join(f'{key}: {_inline(value)}' for key, value in node.entries.items())}}}"
