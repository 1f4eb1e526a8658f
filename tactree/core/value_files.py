"""Files of values, as `--values` takes them: what `--set` would say, as a YAML mapping."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tactree.core.document import Items, Node, Scalar, as_table, read_yaml
from tactree.core.errors import InputError


@contextmanager
def laid_over(file: str | Path | None, settings: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """The file's values with `settings` over them. A mistake in one is placed in the file."""
    if file is None:
        yield dict(settings)
        return
    table = as_table(read_yaml(file), "a file of values").without(*settings)
    places = {f"--set {name}": table.key_places[name] for name in table.entries}
    texts = {
        name: node.text if isinstance(node, Scalar) else _inline(node)
        for name, node in table.entries.items()
    }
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
