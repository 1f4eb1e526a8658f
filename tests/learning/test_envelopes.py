import numpy as np
import pytest

from tactree.learning.material.envelopes import fit_envelopes

SCATTER = 0.05


def touches(random, centres, each):
    labels = np.repeat(np.arange(len(centres)), each)
    return centres[labels] + random.normal(0, SCATTER, (len(labels), 4)), labels


@pytest.mark.parametrize("each", [3, 12])
def test_an_envelope_holds_nearly_all_new_touches_however_few_it_saw(each):
    random = np.random.default_rng(each)
    centres = random.uniform(0, 3, (40, 4))
    envelopes = fit_envelopes(*touches(random, centres, each))
    assert np.mean(envelopes.strangeness(*touches(random, centres, 100)) > 1) < 0.012


def test_a_wild_touch_lets_no_stranger_in():
    random = np.random.default_rng(0)
    centres = random.uniform(0, 3, (10, 4))
    properties, labels = touches(random, centres, 12)
    properties[0, 3] += np.log(4)
    strangers = centres + 7 * SCATTER * np.array((0, 1, 0, 1))
    assert fit_envelopes(properties, labels).strangeness(strangers, np.arange(10)).min() > 1
