"""The hand's process, with a stand-in for libfranka's gripper."""

from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from tactree import Abort
from tactree.hal.franka import hand
from tactree.hal.franka.letters import HAND_ORDER, HAND_REPORT
from tactree.hal.mailbox import Mailbox


def test_a_hand_that_is_not_homed_is_refused_before_it_is_ready(monkeypatch):
    gripper, line = Mock(), Mock(hung_up=False)
    gripper.read_once.side_effect = [SimpleNamespace(width=0.0, max_width=0.0, is_grasped=False)]
    monkeypatch.setattr("pylibfranka.Gripper", lambda host: gripper)
    with (
        closing(Mailbox(HAND_ORDER)) as orders,
        closing(Mailbox(HAND_REPORT)) as reports,
        pytest.raises(Abort, match="gripper is not homed"),
    ):
        hand._serve(line, "gripper", "127.0.0.1", orders, reports)
    assert not line.ready.called
