"""Reading a tree's top level and its subtrees, each once, callees before their callers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tactree.cells.cell import Cell
from tactree.core.document import Items, Node, Scalar, Table, as_table, as_text, is_null
from tactree.core.errors import Place
from tactree.core.inputs import Input, read_input, settle
from tactree.core.kinds import Anything, Kind, Nothing
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.terms import Constant
from tactree.core.values import read_term, widened
from tactree.skills.model import Skill
from tactree.skills.signature import RESERVED
from tactree.trees import plan
from tactree.trees.calls import Callee
from tactree.trees.checks import with_cleanup
from tactree.trees.extent import MAX_INPUTS, Extent, TooLarge
from tactree.trees.flow import UNREADABLE, in_order
from tactree.trees.grammar import FORMS, ROUTINE_KEYS
from tactree.trees.sources import Sources
from tactree.trees.steps import Steps
from tactree.trees.variables import Usage, Variables, as_value, written_in


class Routines:
    """What all the routines of one tree share. `cell` is None if it could not be read."""

    def __init__(
        self,
        sources: Sources,
        cell: Cell | None,
        skills: Mapping[str, Skill[..., Any]],
        problems: Problems,
    ) -> None:
        self.sources, self.skills, self.problems = sources, skills, problems
        self.words = {*FORMS, *skills, *sources.subtrees}
        self.devices = {n: spec.interface for n, spec in cell.rig.devices.items()} if cell else None
        self.extent = Extent()
        self._cell_inputs = set(cell.inputs if cell else ())
        self._of_cell = cell.variables if cell else None
        self.usage = Usage(set(cell.keep_out_frames if cell else ()))
        self.declared: dict[str, Input] = {}
        """The top level's inputs, once `main` has read them."""
        self._callees: dict[str, Callee] = {}
        self._open: list[str] = []

    def main(self, name: str, settings: Mapping[str, str]) -> tuple[plan.Routine, dict[str, Any]]:
        """The file's top level, and the values of its inputs."""
        table, variables = self.sources.main, Variables(self._of_cell, self.usage)
        inputs = self._inputs(table, variables)
        self.declared = {key: known for key, known in inputs.items() if known}
        settings = {key: text for key, text in settings.items() if key not in variables.doubtful}
        values: dict[str, Constant] = {}
        with self.problems:
            values = settle(self.declared, settings, variables, of_cell=self._cell_inputs)
        written = set(written_in(table.without("subtrees")))
        variables.fixed = {key: value for key, value in values.items() if key not in written}
        routine = self._routine(name, table.place, table, inputs, variables).routine
        self._refuse_namesakes(variables.used)
        return routine, {key: constant.value for key, constant in values.items()}

    def subtrees(self) -> dict[str, plan.Routine]:
        """Every subtree, so that those that nothing calls are checked too."""
        for name, definition in self.sources.subtrees.items():
            if name in FORMS or name in self.skills or name in RESERVED:
                owner = "a skill" if name in self.skills else "part of the language"
                self.problems.add(
                    definition.place, f"{quoted(name)} is {owner}; rename the subtree"
                )
            with self.problems:
                self._callee(name)
        return {name: callee.routine for name, callee in self._callees.items()}

    def call(self, name: str, place: Place) -> Callee:
        if name in self._open:
            cycle = " -> ".join([*self._open[self._open.index(name) :], name])
            cure = 'use "repeat" or "retry" instead of recursion'
            raise mistake(place, f"the subtree {name} calls itself ({cycle}); {cure}")
        callee = self._callee(name)
        self.extent.grow(place, callee.size, callee.height)
        return callee

    def _refuse_namesakes(self, used: set[str]) -> None:
        """An input that nothing reads was surely meant for a subtree that has one of its name."""
        for name, callee in () if self.problems.failed else self._callees.items():
            for key in (self.declared.keys() - used) & callee.inputs.keys():
                cause = f"nothing reads ${key}, and the subtree {name} has its own"
                cure = f'pass it on, as in "{name}: {{{key}: ${key}}}"'
                self.problems.add(self.declared[key].place, f"{cause}; {cure}")

    def _callee(self, name: str) -> Callee:
        if name not in self._callees:
            place, node = self.sources.subtrees[name].place, self.sources.subtrees[name].node
            table = Table(place, {"do": node}) if isinstance(node, Items) else as_table(node, name)
            with self.problems:
                replace(table, place=place).check_keys(f"the subtree {name}", ROUTINE_KEYS, ["do"])
            variables = Variables(self._of_cell, self.usage)
            inputs = self._inputs(table, variables)
            if len(inputs) > MAX_INPUTS:
                raise TooLarge(
                    place, f"this subtree has more than {MAX_INPUTS} inputs; split it up"
                )
            for key in inputs.keys() & RESERVED:
                cause = f'every node has the key "{key}"'
                self.problems.add((inputs[key] or table).place, f"{cause}; rename this input")
            self._open.append(name)
            with self.extent.apart():
                self._callees[name] = self._routine(name, place, table, inputs, variables)
            self._open.pop()
            self._refuse_lost_values(variables)
        return self._callees[name]

    def _refuse_lost_values(self, variables: Variables) -> None:
        """What a subtree sets and does not read was surely meant for its caller."""
        for name in () if self.problems.failed else variables.assigned.keys() - variables.used:
            cause = f"nothing here reads ${name}, and a subtree's variables are its own"
            self.problems.add(variables.assigned[name], f'{cause}; hand it back with "returns"')

    def _refuse_condition(self, returned: Node) -> None:
        word = returned.text if isinstance(returned, Scalar) and not returned.quoted else ""
        if word in self.skills and self.skills[word].is_condition:
            cure = 'test the condition with "if", or quote the word'
            raise mistake(returned.place, f'this would return the text "{word}"; {cure}')

    def _inputs(self, table: Table, variables: Variables) -> dict[str, Input | None]:
        inputs: dict[str, Input | None] = {}
        with self.problems:
            block = as_table(table.entries.get("inputs", Table(table.place)), "inputs")
            for name in block.entries:
                inputs[name] = None
                with self.problems:
                    inputs[name] = read_input(block, name, variables)
        variables.writes = written = Counter(written_in(table.without("subtrees")))
        for name, known in inputs.items():
            if known is None:
                variables.doubtful.add(name)
            else:
                kind = widened(known.kind) if name in written else known.kind
                variables.add_input(name, kind, known.place)
        return inputs

    def _routine(
        self,
        name: str,
        place: Place,
        table: Table,
        inputs: Mapping[str, Input | None],
        variables: Variables,
    ) -> Callee:
        steps, given, nothing = Steps(self, variables), table.entries, Items(place)
        listed = given.get("do", nothing)
        body, flows = steps.block(nothing if is_null(listed) else listed)
        if not flows:
            flows = [UNREADABLE]
            if "do" in given:
                self.problems.add(given["do"].place, '"do" has no steps; add one')
        returns, description = None, ""
        result: Kind = Nothing()
        if "returns" in given and not is_null(given["returns"]):
            result = Anything()
            with self.problems:
                self._refuse_condition(given["returns"])
                term = read_term(result, given["returns"], "returns", variables)
                returns, result = as_value(term), term.kind
        flow = replace(in_order(*flows, variables.take_reads()), result=result)
        cleanup, cleanup_flows = steps.block(given.get("finally", nothing))
        flow = with_cleanup(flow, cleanup_flows)
        variables.report(flow, self.problems)
        if "description" in given and not is_null(given["description"]):
            with self.problems:
                description = as_text(given["description"], "description")
        routine = plan.Routine(
            name=name,
            place=place,
            body=body,
            cleanup=cleanup,
            returns=returns,
            result=result,
            description=description,
        )
        return Callee(
            routine, inputs, flow, self.extent.size, self.extent.deepest - self.extent.depth
        )
