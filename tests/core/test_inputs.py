import pytest

from tactree.core.chance import Between
from tactree.core.document import parse_yaml
from tactree.core.errors import InputError
from tactree.core.geometry import Pose
from tactree.core.inputs import read_inputs, settle


def settled(declaration, **settings):
    inputs = read_inputs(parse_yaml(f"x: {declaration}", "t"))
    return settle(inputs, settings)["x"].value


@pytest.mark.parametrize(
    ("declaration", "default", "setting", "value"),
    [
        ("40 N", 40, "0.05kN", 50),
        ("1", 1, "1.5", 1.5),
        ("true", True, "no", False),
        ("{type: bool, default: no}", False, "on", True),
        ("'no'", "no", "true", "true"),
        ("{default: off, choices: [off, slow]}", "off", "slow", "slow"),
        ("square", "square", "a: b", "a: b"),
        ("{type: str, default: 2nd try}", "2nd try", "3", "3"),
        ("{position: [0 m, 0 m, 0 m]}", Pose(), "{position: [1 m, 0 m, 0 m]}", Pose((1, 0, 0))),
        ("[a, b]", ("a", "b"), "[c]", ("c",)),
        ("{type: Force, default: 5 N, min: 5 N, max: 9 N}", 5, "9 N", 9),
        ("{default: 1 m, choices: [1 m, 2 m], description: Reach}", 1, "200 cm", 2),
        ("{type: Length, default: null}", None, "1 m", 1),
        ("{between: [1 m, 2 m]}", Between(1, 2), "3 m", Between(3, 3)),
        ("{type: 'list[Length]', default: []}", (), "[1 m]", (1,)),
    ],
)
def test_an_input_has_its_default_until_it_is_set(declaration, default, setting, value):
    assert (settled(declaration), settled(declaration, x=setting)) == (default, value)


@pytest.mark.parametrize(
    ("declaration", "settings", "words"),
    [
        ("40 N", {"x": "40"}, "--set x: x needs a force with a unit"),
        ("40 N", {"x": "1,5 N"}, 'write "1.5 N"'),
        ("40 N", {"x": ""}, "got nothing"),
        ("40 N", {"xx": "1 N"}, 'no input "xx"; did you mean "x"?'),
        ("40 Nn", {}, "not a mechanical unit"),
        ("{default: 5 N, max: 9 N}", {"x": "10 N"}, "at most 9 N; got 10 N"),
        ("{default: 5 N, min: 6 N}", {}, "t:1:14: x must be at least 6 N"),
        ("{default: 5 N, min: 1}", {}, "min needs a force"),
        ("{default: round, choices: [round, square]}", {"x": "sqare"}, 'did you mean "square"?'),
        ("{type: Pose}", {}, "x has no value"),
        ("{type: length}", {}, 'did you mean "Length"?'),
        ("{type: Pose, min: 1}", {}, "has no min"),
        ("{type: Force, defualt: 1 N}", {}, 'did you mean "default"?'),
        ("no", {"x": "true"}, "t:1:4: the default no would make x text; write false, or quote"),
        ("{default: On, description: The lamp}", {}, "write true"),
        ("Pose", {}, "the name of a type"),
        ("", {}, "needs a default or a type"),
    ],
)
def test_a_bad_input_or_setting_is_refused(declaration, settings, words):
    with pytest.raises(InputError) as caught:
        settled(declaration, **settings)
    assert words in str(caught.value)
