import random

import pytest

from tactree.core.annotations import kind_of
from tactree.core.document import Scalar
from tactree.core.errors import Abort, InputError, Place
from tactree.core.expressions import read_expression, read_template
from tactree.core.geometry import Pose, Wrench
from tactree.core.quantities import Direction, Length
from tactree.core.terms import Constant, Context, Scope, variable

HERE = Place("t")
KNOWN = {
    "depth": (Length, 0.0095),
    "n": (int, 3),
    "dropped": (bool, False),
    "shape": (str, "round"),
    "pose": (Pose, Pose((1, 2, 3))),
    "load": (Wrench, Wrench((3, 0, 4))),
    "up": (Direction, Pose().axis("z")),
    "maybe": (Length | None, None),
}
SCOPE = Scope({name: variable(name, kind_of(kind), HERE) for name, (kind, _) in KNOWN.items()})
CONTEXT = Context({name: value for name, (_, value) in KNOWN.items()})


def parsed(text):
    return read_expression(Scalar(HERE, text), SCOPE)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$depth >= 9.5 mm and not $dropped", True),
        ("$n+1", 4),
        ("$n % 2 == 1", True),
        ("7 % 4", 3),
        ("10 mm/2 s", 0.005),
        ("10 mm-1 mm", 0.009),
        ("0.1 mm + 0.2 mm == 0.3 mm", True),
        ("0.1 m + 0.2 m > 0.3 m", False),
        ("2 N * 3 m == 6 Nm", True),
        ("not $n > 5 or $dropped", True),
        ("$shape == round and $shape != 'a b'", True),
        ("$shape != 'depth' and $shape != '$$shape'", True),
        ("'$$5' == '$5' and 1 < 2", True),
        ("$pose.z - $pose.position.x", 2),
        ("$load.force.z / $load.magnitude", 0.8),
        ("$pose.position - 2 m * $up", [1, 2, 1]),
        ("$maybe != null and $maybe > 1 mm", False),
    ],
)
def test_expressions_give_their_value(text, value):
    assert parsed(text)(CONTEXT) == pytest.approx(value)


def test_precedence_agrees_with_python():
    rng = random.Random(0)

    def number(depth):
        if depth == 0:
            return rng.choice(["2", "5", "1.5", "-7", "$n"])
        text = f"{number(depth - 1)} {rng.choice('+-*')} {number(rng.randrange(depth))}"
        return rng.choice([text, f"({text})", f"-({text})", f"{text} / 4"])

    def test():
        return f"{rng.choice(['', 'not '])}{number(1)} {rng.choice(['<', '>=', '!='])} {number(1)}"

    for _ in range(200):
        for text in (number(3), f"{test()} or {test()} and {test()}"):
            assert parsed(text)(CONTEXT) == pytest.approx(eval(text.replace("$n", "3"))), text


def test_what_is_known_is_computed_at_load():
    assert isinstance(parsed("2 * (1 mm + 1 cm)"), Constant)


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("$depth > 5", 8, "a length and a plain number"),
        ("$depth + 1 N", 8, "a length and a force"),
        ("deep > 5 mm", 6, "a variable starts with $"),
        ("depth > 5 mm", 1, "write $depth"),
        ("shape == round", 1, "write $shape"),
        ("maybe == null", 1, "write $maybe"),
        ("$shape != (shape)", 12, "or 'shape' for the text"),
        ("shap == round", 1, "neither shap nor round"),
        ("$dropped or null != mabye", 21, "neither null nor mabye"),
        ("shap == 'round'", 1, "a variable starts with $"),
        ('$shape == "$shape"', 11, "$shape is not filled in"),
        ("$shape == 'a ${shape}'", 11, "$shape is not filled in"),
        ("$n = 3", 4, '"=="'),
        ("$dropped && $dropped", 10, '"and"'),
        ("1 < $n < 5", 8, "two comparisons"),
        ("$n and $dropped", 4, "true or false"),
        ("abs($n)", 4, "no calls"),
        ("$pose[0]", 6, "$list.0"),
        ("$pose < 1 m", 7, "a field"),
        ("1 + $pose.w", 5, "has no field"),
        ("$pose.__class__", 1, "has no field"),
        ("$dept", 1, 'did you mean "depth"?'),
        ("($n + 1", 1, "not closed"),
        ("$n +", 1, "ends early"),
        ("1 / 0", 3, "divides by zero"),
        ("1e300 * 1e300", 7, "not finite"),
        ("(" * 5000 + "1", 1, "more than 100 parts"),
    ],
)
def test_a_bad_expression_is_refused_at_its_column(text, column, words):
    with pytest.raises(InputError) as caught:
        parsed(text)
    (problem,) = caught.value.problems
    assert words in problem.message
    assert problem.place.column == column


def test_dividing_by_a_computed_zero_aborts():
    with pytest.raises(Abort, match="divides by zero"):
        parsed("1 / ($n - 3)")(CONTEXT)


def test_text_shows_values_with_their_units():
    text = read_template(Scalar(HERE, "in by $depth. Try $n, $load.force, $$5"), SCOPE)
    assert text(CONTEXT) == "in by 9.5 mm. Try 3, [3 N, 0 N, 4 N], $5"
