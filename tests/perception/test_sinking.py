from pytest import approx

from tactree.perception.sinking import Sinking


def sunk(*stretches):
    """Each is so many ticks of 0.1 mm under a load."""
    sinking, height = Sinking(0.0), 0.0
    for ticks, load in stretches:
        for _ in range(ticks):
            sinking.note(height := height - 1e-4, load)
    return sinking


def test_way_under_as_much_as_the_pads_bear_is_doubtful_and_way_under_far_less_is_not():
    sinking = sunk((70, 3.0), (30, 12.0))
    assert [sinking.doubtful(borne) for borne in (3, 12, 24)] == approx([0.01, 0.003, 0])


def test_the_proof_is_no_harder_than_the_way_to_spare_demands():
    sinking = sunk((70, 3.0), (30, 12.0))
    assert sinking.proof(spare=0.02) == 0 < 3 < sinking.proof(0.004) < 12 < sinking.proof(0.002)
