"""Workers as actors on a Ray cluster, one for each of its CPUs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.hal.worker import ONE_THREAD
from tactree.runs.references import PACKAGE
from tactree.runs.versions import versions
from tactree.runs.workers.connection import connected, refusal
from tactree.runs.workers.mirror import Stray, copy_of, manifest
from tactree.runs.workers.parcels import Needs, Parcel

_ROLL_CALL = 5.0
"""s between two checks that the cluster still has CPUs, while no worker answers."""


@dataclass(eq=False)
class _Actor:
    handle: Any
    answer: Future[Any]
    """To what it has last been asked."""
    node: str | None = None
    """Its host's name, once it has said that it is ready."""
    has: set[Path] = field(default_factory=set)


class Actors:
    """Raises `InputError` if the cluster cannot be used, or would give other results."""

    def __init__(self, address: str, jobs: int | None) -> None:
        with ExitStack() as connection:
            connection.enter_context(connected(address))
            import ray

            self._ray: Any = ray
            self._versions = versions()
            self.size = min(jobs or self._cpus(), self._cpus())
            self._connection = connection.pop_all()
        self._class = self._ray.remote(
            num_cpus=1, scheduling_strategy="SPREAD", runtime_env={"env_vars": ONE_THREAD}
        )(_actor_class())
        self._manifest = cache(manifest)
        self._uploaded: dict[Path, Any] = {}
        self._hired: set[_Actor] = set()

    def hire(self) -> _Actor:
        handle = self._class.remote()
        self._hired.add(actor := _Actor(handle, handle.greet.remote().future()))
        return actor

    def send(self, actor: _Actor, parcel: Parcel, needs: Needs, item: object) -> None:
        """Each file is uploaded once, and Ray takes it to each node once."""
        files = self._manifest(needs)
        for path in files.keys() - self._uploaded.keys():
            self._uploaded[path] = self._ray.put(copy_of(path, files[path]))
        new = {path: self._uploaded[path] for path in files.keys() - actor.has}
        actor.has.update(new)
        sender = Path.cwd(), PACKAGE
        actor.answer = actor.handle.answer.remote(sender, new, parcel, item).future()

    def answering(self, actors: Sequence[_Actor]) -> _Actor:
        """Not by `ray.wait`, which would pass off SIGTERM as Ctrl-C."""
        by_answer = {actor.answer: actor for actor in actors}
        while not (done := wait(by_answer, _ROLL_CALL, FIRST_COMPLETED).done):
            self._cpus()
        return by_answer[done.pop()]

    def receive(self, actor: _Actor) -> bytes | None:
        errors = self._ray.exceptions
        try:
            answer = actor.answer.result()
        except errors.RayTaskError as error:
            raise refusal(f"a node failed ({error.cause!r}); repair it") from None
        except errors.RayError:  # The process, its node, or the answer on its way here.
            self.dismiss(actor)
            return None
        if actor.node is None:
            actor.node = self._admit(*answer)
            return b""
        self._refuse_strays(answer[1], actor.node)
        return bytes(answer[0])

    def dismiss(self, actor: _Actor) -> None:
        self._hired.discard(actor)
        if self._ray.is_initialized():
            self._ray.kill(actor.handle)

    def close(self) -> None:
        for actor in list(self._hired):
            self.dismiss(actor)
        self._uploaded.clear()
        self._connection.close()

    def _cpus(self) -> int:
        if not (cpus := int(self._ray.cluster_resources().get("CPU", 0))):
            raise refusal("this cluster has no CPUs; add a node with ray start")
        return cpus

    def _admit(self, node: str, theirs: dict[str, str] | str) -> str:
        if isinstance(theirs, str):
            cause = f"the node {node} cannot load tactree ({theirs})"
        elif unlike := [name for name, ours in self._versions.items() if theirs.get(name) != ours]:
            there, here = (
                " and ".join(f"{name} {each.get(name)}" for name in unlike)
                for each in (theirs, self._versions)
            )
            cause = f"the node {node} has {there}, but this machine has {here}"
        else:
            return node
        raise refusal(f"{cause}; install the same on every node")

    def _refuse_strays(self, strays: set[Stray], node: str) -> None:
        for path, written in sorted(strays):
            if written:
                cause = f"a skill writes this, and on the node {node} it would be lost"
                raise mistake(Place(path), f"{cause}; run without --cluster")
            if os.path.exists(path) and path not in map(os.path.normpath, self._uploaded):
                cause = "a skill reads this, but nothing names it, so it was not sent to the nodes"
                raise mistake(Place(path), f"{cause}; give it to the skill in a port of type Path")


def _actor_class() -> type:
    """Made in here, it travels by value, and so can tell of a node that has no tactree."""

    class Worker:
        mirror: Any = None

        def greet(self) -> tuple[str, dict[str, str] | str]:
            from socket import gethostname

            try:
                import tactree.runs.workers.mirror  # noqa: F401  # What `answer` will need.
                from tactree.runs.versions import versions

                return gethostname(), versions()
            except ImportError as error:
                return gethostname(), str(error)

        def answer(self, sender: Any, files: dict[Any, Any], parcel: Any, item: object) -> Any:
            import ray

            from tactree.runs.workers.mirror import Mirror

            self.mirror = self.mirror or Mirror(*sender)
            copies = dict(zip(files, ray.get(list(files.values())), strict=True))
            return self.mirror.answer(copies, parcel, item)

    return Worker
