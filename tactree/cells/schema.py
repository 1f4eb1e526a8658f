"""The JSON Schema of cell files. Keys and types come from the reader and the classes it builds."""

from tactree.cells.cell import Cell
from tactree.cells.faults import Fault
from tactree.cells.files import shipped_cells
from tactree.cells.frames import Grid
from tactree.cells.loading import KEYS
from tactree.core import kinds
from tactree.core.annotations import keys_of, kind_of
from tactree.core.schema import (
    NULL,
    TEXT,
    Definitions,
    Schema,
    Values,
    any_of,
    described,
    field_docs,
    list_of,
    mapping,
    mapping_of,
)
from tactree.hal.plugins import device_types
from tactree.hal.rig import Rig

_DOCS = {
    "description": "A sentence that says what this cell is.",
    "extends": "A shipped cell, or a file relative to this one. Only what is written here changes.",
    "backend": "What runs the devices.",
    "devices": "The arms, grippers and sensors, by name.",
    "keep_out": "Boxes that no planned motion may bring an arm into, by name.",
    "limits": "What the servo enforces, whatever a skill asks for.",
}


def cell_name() -> Schema:
    """A shipped cell, or a path."""
    return {"type": "string", "examples": list(shipped_cells())}


def cell_schema() -> Schema:
    definitions = Definitions()
    whole = _cell(Values(definitions)) | {"required": ["devices"]}
    changes = _cell(Values(definitions, partial=True))
    root = {"type": "object", "if": {"required": ["extends"]}, "then": changes, "else": whole}
    return definitions.document("tactree cell", root)


def _cell(values: Values) -> Schema:
    frame = any_of(
        values.pose(grid=values.key(kind_of(Grid), "Repeats the pose along its own x, y and z.")),
        values.of(kinds.POSE),
        list_of(values.of(kinds.POSE)),
    )
    special = {
        "description": TEXT,
        "extends": cell_name(),
        "inputs": values.inputs(),
        "devices": values.of(kinds.MapOf(kind_of(device_types()))),
        "frames": mapping_of(values.entry(frame)),
        "faults": any_of(list_of(fault := values.of(kind_of(Fault))), fault),
    }
    fields = (keys_of(Rig) or {}) | (keys_of(Cell) or {})
    docs = field_docs(Cell) | _DOCS | {"inputs": special["inputs"]["description"]}
    sections = {key: special.get(key) or values.of(fields[key].kind) for key in KEYS}
    return mapping(
        {
            key: described(any_of(schema, NULL), docs.get(key, ""))
            for key, schema in sections.items()
        }
    )
