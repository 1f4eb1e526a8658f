"""Expressions such as `$depth >= 9.5 mm and not $dropped`, and text with `$names` in it.

They are parsed and checked for units once, into closures. Nothing is ever passed to `eval`.
"""

import math
import re
from dataclasses import replace

from tactree.core import kinds, operators, units
from tactree.core.document import Scalar, decimal_comma
from tactree.core.errors import InputError, Place
from tactree.core.problems import each, mistake, quoted
from tactree.core.terms import Constant, Context, Scope, Term, deferred, derive, field

__all__ = ["MAX_TOKENS", "REFERENCE", "Context", "read_expression", "read_template"]

MAX_TOKENS = 100
"""Values and operators in one expression, or `$names` in one text."""

REFERENCE = r"\$[^\W\d]\w*(?:\.\w+)*"
_TOKEN = re.compile(
    rf"(?P<reference>{REFERENCE})"
    rf"|(?P<quantity>(?P<number>{units.NUMBER})(?:\s*(?!%\s*[\d$(])(?P<unit>{units.UNIT}))?)"
    r"|(?P<word>[^\W\d]\w*)|(?P<text>'[^']*'|\"[^\"]*\")|[<>=!]=|\S"
)
_NOT, _COMPARE, _SIGN = 3, 4, 7
_BINDING = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_BINDING |= dict.fromkeys(operators.COMPARISONS, _COMPARE)
_WORDS = {
    "true": Constant(kinds.Flag(), True),
    "false": Constant(kinds.Flag(), False),
    "null": Constant(kinds.Nothing(), None),
}
_CURES = {
    "=": 'compare with "=="',
    "&": 'write "and"',
    "|": 'write "or"',
    "!": 'write "not"',
    "(": "an expression has no calls",
    "[": 'write an index as "$list.0"',
    "$": 'write a variable as "$name"',
    **dict.fromkeys("“”„‘’", 'retype this typographic quotation mark as "'),
    **dict.fromkeys("–—", 'retype this typographic dash as "-"'),
}


def read_expression(node: Scalar, scope: Scope) -> Term:
    """The value of a quantity, a `$name` or any expression of them."""
    if re.search(r"\d,\d", node.text):
        raise mistake(node.place, f"there is {decimal_comma(node.text)}")
    return _Parser(node, scope).parse()


def read_template(node: Scalar, scope: Scope) -> Term:
    """Text in which each `$name` stands for its value, with its unit. `$$` is a dollar sign."""

    def read(match: re.Match[str]) -> Term:
        if match[0] == "$$":
            return Constant(kinds.Text(), "$")
        return _reference(match[0], scope, _within(node, match.start()))

    if braced := re.search(r"\$\{\s*([\w.]+)\s*\}", node.text.replace("$$", "")):
        cure = f'write "${braced[1]}", or "$$" for a dollar sign'
        raise mistake(node.place, f"{quoted(braced[0])} is not filled in; {cure}")
    pattern = re.compile(rf"\$\$|{REFERENCE}")
    first, *rest = pattern.split(node.text)
    if len(rest) > MAX_TOKENS:
        raise mistake(node.place, f"this text has more than {MAX_TOKENS} $names; split it up")
    terms = each(read, pattern.finditer(node.text))

    def fill(*values: object) -> str:
        parts = zip(terms, values, rest, strict=True)
        return first + "".join(term.kind.show(value) + text for term, value, text in parts)

    return derive(kinds.Text(), fill, *terms, place=node.place, what="this cannot be written:")


def _reference(text: str, scope: Scope, place: Place, *, defer: bool = False) -> Term:
    path, *names = text.split(".")
    if len(names) > MAX_TOKENS:
        raise mistake(place, f"this has more than {MAX_TOKENS} fields in a row; split it up")
    term = scope.read(path[1:], place)
    scope.mention(path[1:], names)
    term = deferred(term) if defer else term
    for name in names:
        term, path = field(term, name, path, place), f"{path}.{name}"
    return term


def _word(text: str) -> Constant:
    return _WORDS.get(text.lower()) or Constant(kinds.Text(), text)


def _quoted_text(text: str, place: Place) -> Constant:
    if name := re.search(r"\$\{?([^\W\d]\w*(?:\.\w+)*)", text.replace("$$", "")):
        cure = 'remove them, or write "$$" for a dollar sign'
        raise mistake(place, f"${name[1]} is not filled in between quotation marks; {cure}")
    return Constant(kinds.Text(), text[1:-1].replace("$$", "$"))


def _within(node: Scalar, offset: int) -> Place:
    """The place of a character. In quoted text, escapes and folded lines make that unknowable."""
    if node.quoted or not offset:
        return node.place
    return replace(node.place, column=node.place.column + offset)


class _Parser:
    """Precedence climbing over the tokens, which are kept last first."""

    def __init__(self, node: Scalar, scope: Scope) -> None:
        self._node, self._scope = node, scope
        self._ruled_out = False
        """Right of an `and` or `or` that is settled, only the types of the $names must fit."""
        self._spelled: dict[Term, re.Match[str]] = {}
        """The operands that are a word or a quoted text, each with its token."""
        self._tokens: list[re.Match[str]] = []
        for token in _TOKEN.finditer(node.text.replace("−", "-")):
            self._tokens.insert(0, token)
            if len(self._tokens) > MAX_TOKENS:
                cause = f"this expression has more than {MAX_TOKENS} parts"
                raise mistake(node.place, f'{cause}; split it up with "set"')

    def parse(self) -> Term:
        references = [token for token in self._tokens if token["reference"]]
        self._deferred = dict(zip(references, each(self._read, references), strict=True))
        term = self._expression(0)
        if self._tokens:
            raise self._unexpected(self._tokens[-1], "remove it, or put an operator before it")
        return term

    def _read(self, token: re.Match[str]) -> Term:
        return _reference(token[0], self._scope, self._place(token), defer=True)

    def _expression(self, weakest: int) -> Term:
        left, compared = self._operand(), False
        while self._tokens and (binding := _BINDING.get(self._tokens[-1][0], 0)) > weakest:
            sign = self._tokens.pop()
            if compared and binding == _COMPARE:
                raise self._unexpected(sign, 'join two comparisons with "and"')
            compared = binding == _COMPARE
            outside = self._ruled_out
            self._ruled_out |= operators.decides(sign[0], left)
            right = self._expression(binding)
            if compared:
                self._refuse_missing_dollar(left, right)
            left = operators.combine(sign[0], left, right, self._place(sign))
            self._ruled_out = outside
        return left

    def _refuse_missing_dollar(self, *sides: Term) -> None:
        """Without its `$`, a variable is a word, and the comparison would never change."""
        tokens = [self._spelled[side] for side in sides if side in self._spelled]
        words = [token for token in tokens if token["word"] and token[0].lower() not in _WORDS]
        for token in words:
            if (word := token[0]) in self._scope.names or self._scope.kind(word):
                cure = f"write ${word} for the variable, or '{word}' for the text"
                raise mistake(self._place(token), f"{word} is compared as a word here; {cure}")
        if words and len(tokens) == len(sides):
            cause = f"neither {tokens[0][0]} nor {tokens[1][0]} is a variable"
            raise mistake(self._place(words[0]), f"{cause}; a variable starts with $")

    def _operand(self) -> Term:
        if not self._tokens:
            raise mistake(self._node.place, f"{quoted(self._node.text)} ends early; add a value")
        token = self._tokens.pop()
        text, place = token[0], self._place(token)
        if token["reference"]:
            return (
                self._deferred[token] if self._ruled_out else _reference(text, self._scope, place)
            )
        if token["quantity"]:
            return self._quantity(token, place)
        if text == "not":
            return operators.logical_not(self._expression(_NOT), place)
        if text == "-":
            return operators.negate(self._expression(_SIGN), place)
        if text == "+":
            return self._expression(_SIGN)
        if text == "(":
            inner = self._expression(0)
            if not self._tokens or self._tokens.pop()[0] != ")":
                raise mistake(place, 'this "(" is not closed; add a ")"')
            return inner
        if token["text"] or (token["word"] and text not in _BINDING):
            term = _quoted_text(text, place) if token["text"] else _word(text)
            self._spelled[term] = token
            return term
        raise self._unexpected(token, "put a value there")

    def _quantity(self, token: re.Match[str], place: Place) -> Term:
        value, dimension = float(token["number"]), units.PLAIN
        if token["unit"]:
            try:
                unit = units.parse_unit(token["unit"])
                value, dimension = unit.to_si(value), unit.dimension
            except (ValueError, OverflowError) as error:
                raise mistake(place, str(error)) from None
        if not math.isfinite(value):
            raise mistake(place, f"{quoted(token[0])} is too large; give a finite number")
        return Constant(kinds.Number(dimension), int(value) if token[0].isdecimal() else value)

    def _unexpected(self, token: re.Match[str], cure: str) -> InputError:
        cause = f"{quoted(token[0])} is out of place in {quoted(self._node.text)}"
        return mistake(self._place(token), f"{cause}; {_CURES.get(token[0], cure)}")

    def _place(self, token: re.Match[str]) -> Place:
        return _within(self._node, token.start())
