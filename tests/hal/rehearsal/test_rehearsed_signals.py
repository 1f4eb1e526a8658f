"""A rehearsal plays the cell's script, and leaves the real machine alone."""

from contextlib import closing

import pytest

from tactree import load, rehearse
from tests.hal.plc import Plc

pytestmark = pytest.mark.wire

CELL = """\
backend: franka
devices:
  arm: {type: fr3, host: 127.0.0.1, realtime: false}
  plc:
    type: signals
    host: 127.0.0.1
    port: %d
    inputs: {there: {address: 0, senses: {part: blank, at: $frames.spot}}}
    outputs: {eject: {address: 0, safe: false}}
    script: [{when: {eject: true}, remove: blank}]
frames: {spot: {position: [500 mm, 0 mm, 0 mm]}}
objects: {blank: {type: peg, at: $frames.spot}}
"""
TREE = """\
do: [signal: {high: there}, set_signal: {high: eject}, wait: {until: {signal: {low: there}}}]
"""


def test_a_rehearsal_never_contacts_the_plc(tmp_path, forked_workers):
    with closing(Plc()) as plc:
        (tmp_path / "cell.yaml").write_text(CELL % plc.port)
        (tmp_path / "tree.yaml").write_text(TREE)
        result = rehearse(load(tmp_path / "tree.yaml", tmp_path / "cell.yaml")).run(time_limit=5)
        assert (result.status, plc.messages) == ("success", 0), result.message
