import sys
from importlib import import_module, invalidate_caches

import numba
import pytest

from tests.full_disk import disk_full_at

LAW = """
from tactree.controllers.compiled import helper

@helper
def gain(x):
    return {} * x
"""
KERNEL = """
from tactree.controllers.compiled import kernel
from lent_law import gain

@kernel
def apply(x):
    return gain(x) + 1.0
"""


@pytest.fixture
def kernel_with(tmp_path, monkeypatch):
    """Imports a kernel anew, as another process would, whose helper is in a file of its own."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "uses_law.py").write_text(KERNEL)

    def imported(gain):
        (tmp_path / "lent_law.py").write_text(LAW.format(gain))
        invalidate_caches()
        for name in "lent_law", "uses_law":
            sys.modules.pop(name, None)
        return import_module("uses_law").apply

    return imported


def test_a_cached_kernel_is_reused_until_a_helper_in_another_file_changes(kernel_with):
    assert kernel_with(2.0)(10.0) == 21.0
    again = kernel_with(2.0)
    assert again(10.0) == 21.0 and again.stats.cache_hits
    assert kernel_with(3.0)(10.0) == 31.0


def test_a_kernel_runs_on_a_full_disk(kernel_with, tmp_path):
    apply = kernel_with(2.0)
    with disk_full_at(0):
        assert apply(10.0) == 21.0
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_kernel_runs_where_no_folder_can_hold_a_cache(kernel_with, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    assert kernel_with(2.0)(10.0) == 21.0
    assert not list(tmp_path.rglob("*.nbc"))
