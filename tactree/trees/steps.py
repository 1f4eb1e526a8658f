"""Reading lists of nodes. A mistake in one node never hides those in the next."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from tactree.core.document import Items, Node, Scalar, Table, as_list, as_text, wrong
from tactree.core.errors import InputError, suggest
from tactree.core.kinds import Flag, Nothing
from tactree.core.problems import mistake, quoted
from tactree.core.values import FLAGS, read_term
from tactree.skills.asking import CONFIRMATION, ask
from tactree.skills.results import is_answer
from tactree.skills.signature import RESERVED
from tactree.trees import plan
from tactree.trees.calls import Calls, Step
from tactree.trees.controls import Control
from tactree.trees.flow import NEVER, UNDECLARED, UNREADABLE, Flow, in_order
from tactree.trees.grammar import FORMS, owners_of
from tactree.trees.variables import Variables, as_value, written_in

if TYPE_CHECKING:
    from tactree.trees.routines import Routines


class Steps:
    """Reads the nodes of a tree's top level, or of one subtree."""

    def __init__(self, routines: Routines, variables: Variables) -> None:
        self.variables, self.problems, self.words = variables, routines.problems, routines.words
        self._routines = routines
        self._calls = Calls(routines.devices, variables, self.problems)

    def block(self, node: Node, *, watched: bool = False) -> tuple[plan.Block, list[Flow]]:
        nodes, flows = [], []
        if isinstance(node, Scalar) and not node.text and not node.quoted:
            cure = 'indent the steps under it, or write "[]" for none'
            self.problems.add(node.place, f"this list of steps is blank; {cure}")
        for item in as_list(node):
            try:
                with self._routines.extent.node(item.place):
                    made, flow = self._node(item, watched)
                nodes.append(made)
            except InputError as error:
                self.problems.note(error)
                self.variables.doubtful.update(written_in(item))
                flow = in_order(self.variables.take_reads(), UNREADABLE)
            flows.append(flow)
        return tuple(nodes), flows

    def test(self, node: Node, key: str) -> tuple[plan.Test, Flow]:
        """An expression or a condition. That it does not hold is no failure."""
        test: plan.Test = plan.Constant(None)
        flow = Flow()
        with self.problems:
            if isinstance(node, Items):
                raise wrong(node, key, "one expression or condition")
            if isinstance(node, Table) or (
                node.text.isidentifier() and node.text.lower() not in FLAGS
            ):
                test, flow = self._condition(self._step(node), key)
            else:
                test = as_value(read_term(Flag(), node, key, self.variables))
        return test, in_order(self.variables.take_reads(), flow)

    def _condition(self, step: Step, key: str) -> tuple[plan.Call, Flow]:
        skills = self._routines.skills
        conditions = {name: s for name, s in skills.items() if s.is_condition}
        if step.word not in conditions:
            cure = suggest(step.word, conditions)
            if self.variables.kind(step.word):
                cure = f'did you mean "${step.word}"?'
            elif step.word in skills and is_answer(skills[step.word].result):
                cure = 'it is an "async def", and a condition is a plain "def"'
            cause = f"{key} needs an expression or a condition, and {quoted(step.word)} is neither"
            raise mistake(step.place, f"{cause}; {cure}")
        if step.store:
            raise mistake(step.store.place, f'a condition under {key} stores nothing; remove "as"')
        call, flow = self._calls.skill(step, conditions[step.word])
        return call, flow.catching({call.skill.reason, UNDECLARED})[0]

    def _node(self, item: Node, watched: bool) -> tuple[plan.Node, Flow]:
        if isinstance(item, Items):
            step = Step("sequence", item.place, item, "sequence")
        else:
            step = replace(self._step(item), watched=watched)
        node: plan.Node
        if step.word in FORMS:
            node, flow = Control(self, step, FORMS[step.word]).read()
        elif step.word in self._routines.skills:
            node, flow = self._calls.skill(step, self._routines.skills[step.word])
        elif step.word in self.words:
            node, flow = self._calls.subtree(step, self._routines.call(step.word, step.place))
        else:
            raise self._unknown(step)
        if not step.store and len(_answers(node)) > 1:
            cure = 'keep it with "as:" on the "ask" itself, and test it with "if"'
            self.problems.add(step.place, f"the tree would go on whatever the answer; {cure}")
        if step.store:
            with self.problems:
                if flow.success != NEVER and flow.result == Nothing():
                    cause = f"{step.word} has no result, so ${step.store.text} would always be null"
                    self.problems.add(step.store.place, f'{cause}; remove "as"')
                name, place = step.store.text, step.store.place
                written = self.variables.write(name, flow.result, place, _answers(node))
                flow = replace(flow, success=flow.success | written)
            self.variables.doubtful.update([step.store.text[1:]] if "$" in step.store.text else [])
        return node, flow

    def _step(self, item: Scalar | Table) -> Step:
        if isinstance(item, Scalar):
            word = as_text(item, "a step")
            return Step(word, item.place, Scalar(item.place, ""), word)
        words = [key for key in item.entries if key not in RESERVED]
        if not words:
            raise mistake(item.place, "this step names no node; indent its keys under the node")
        word, given = words[0], item.entries[words[0]]
        if len(words) > 1:
            cure = 'start each step with "- "' if words[1] in self.words else "indent it further"
            cause = f"{quoted(words[1])} stands beside {quoted(word)}, not inside it"
            raise mistake(item.key_places[words[1]], f"{cause}; {cure}")
        reserved = item.without(word).entries
        if isinstance(given, Table):
            for key in reserved.keys() & given.entries.keys():
                self.problems.add(item.key_places[key], f'"{key}" is given twice; remove one')
            reserved |= {key: given.entries[key] for key in RESERVED if key in given.entries}
            given = given.without(*RESERVED)
        name = as_text(reserved["name"], "name") if "name" in reserved else word
        target = reserved.get("as")
        store = Scalar(target.place, as_text(target, "as")) if target else None
        return Step(word, item.key_places[word], given, name, store)

    def _unknown(self, step: Step) -> InputError:
        if isinstance(step.given, Table) and "do" in step.given.entries:
            self.block(step.given.entries["do"])
        if owners := owners_of(step.word):
            cause = f"{quoted(step.word)} is not a step, but a key of {' or '.join(owners)}"
            return mistake(step.place, f'{cause}; put it beside the other keys there, with no "- "')
        if not self._routines.sources.complete:
            return InputError()
        cure = suggest(step.word, self.words)
        if "$" in step.word:
            cure = 'an expression goes under "test", "when", "while" or "until"'
        elif ":" in step.word:
            cure = "a colon needs a space after it"
        elif cure.startswith("did"):
            cure += " If it is a skill of your own, add --skills FILE"
        else:
            cure = '"tactree list" shows the skills, and --skills adds your own'
        return mistake(
            step.place, f"there is no node, skill or subtree {quoted(step.word)}; {cure}"
        )


def _answers(node: plan.Node) -> tuple[str, ...]:
    """What an `ask` can return, if that is known. A test for any other word is then a mistake."""
    if isinstance(node, plan.Call) and node.skill is ask:
        choices = node.ports.get("choices", plan.Constant(CONFIRMATION))
        if isinstance(choices, plan.Constant):
            return tuple(choices.value)
    return ()
