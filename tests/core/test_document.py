import pytest

from tactree.core.document import MAX_BYTES, MAX_DEPTH, Items, Scalar, parse_yaml, read_yaml
from tactree.core.errors import InputError, Place
from tactree.core.problems import Problems


def plain(node):
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Items):
        return [plain(item) for item in node.items]
    return {key: plain(value) for key, value in node.entries.items()}


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_yaml(text, "t.yaml")
    return str(caught.value)


def test_scalars_stay_as_they_were_typed():
    assert plain(parse_yaml("[no, 1e-3, 010, 1:30]", "t")) == ["no", "1e-3", "010", "1:30"]


def test_keys_and_values_know_their_places():
    inner = parse_yaml("a:\n  - b:   5 mm\n", "t").entries["a"].items[0]
    assert (inner.key_places["b"], inner.entries["b"].place) == (
        Place("t", 2, 5),
        Place("t", 2, 10),
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "t").write_bytes(f"a: 5 µm{newline}b: [c]{newline}".encode(encoding))
    assert plain(read_yaml(tmp_path / "t")) == {"a": "5 µm", "b": ["c"]}


def test_aliases_and_merges_are_expanded_and_own_keys_win():
    tree = parse_yaml("a: &slow {speed: 1, force: 2}\nb: {force: 3, <<: *slow}", "t")
    assert plain(tree)["b"] == {"speed": "1", "force": "3"}


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("a: 1\nb: 2\na: 3", "3:1", "already given on line 1"),
        ("a: {f:5}", "1:5", 'write "f: 5"'),
        ("a: {f: 1,5 mm}", "1:8", 'write "1.5 mm"'),
        ("a: {f: 1,500 mm}", "1:8", '"1.500 mm" or "1500 mm"'),
        ("a:\n\t- b", "2:1", "indent with spaces"),
        ("a: {b: 1\nc: 2", "1:4", 'close the "{"'),
        ("a: 'b\nc: 2", "1:4", "close the quotation mark"),
        ("a: {at: ${frames.peg}}", "1:4", "with no braces"),
        ("a: {position: [400, 0, 200] mm}", "1:4", "a unit cannot follow a list"),
        ("a:\u00a01\nb: 2", "1:1", "no-break space"),
        ("a: b: c", "1:5", "{braces}"),
        ("a: 1\n---\nb: 2", "3:1", "one document"),
        ("a: !!python/name:os.getcwd x", "1:4", "tags are not read"),
        ("a: &a [*a]", "1:8", "must come after the end of &a"),
        ("{[a]: 1}", "1:2", "a key must be a name"),
        ("a: 1\nb: 5 \xb5m".encode("latin-1"), "2:1", "UTF-8"),
    ],
)
def test_bad_yaml_gets_its_place_and_cure(text, place, words):
    message = refusal(text)
    assert message.startswith(f"t.yaml:{place}: ")
    assert words in message
    assert "\n" not in message


def test_slips_can_be_gathered_while_the_rest_is_read():
    problems = Problems()
    assert plain(parse_yaml("{a:5, b: 1,5, b: 2}", "t", problems)) == {"a": "5", "b": "1.5"}
    assert len(problems.found) == 3


@pytest.mark.parametrize("name", ["missing.yaml", ""])
def test_what_is_not_a_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r":1:1: cannot read this file .*check the path"):
        read_yaml(tmp_path / name)


def test_an_alias_bomb_is_refused_without_expanding_it():
    rows = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    assert "aliases expanded" in refusal("\n".join(["a0: &a0 x", *rows]))


def test_nesting_is_limited_also_through_aliases():
    parse_yaml("[" * MAX_DEPTH + "]" * MAX_DEPTH, "t")
    assert "nested more than" in refusal("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1))
    assert "nested more than" in refusal("[" * 900_000)
    rows = [f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, MAX_DEPTH)]
    assert "nested more than" in refusal("\n".join(["a0: &a0 x", *rows]))


def test_size_is_limited():
    assert "larger than" in refusal("#" * (MAX_BYTES + 1))


def test_escape_codes_in_a_file_do_not_reach_a_message():
    assert "\x1b" not in refusal('"\\e[2J": 1\n"\\e[2J": 2')
