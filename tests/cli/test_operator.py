"""The operator's side of a run, through a real terminal."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import ExitStack

import pytest

QUESTION = "ask: {question: Which one, choices: [retry, quit], as: answer}"
WITH_TERMINAL = (
    "import fcntl, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "from tactree.cli import main; sys.exit(main(sys.argv[1:]))"
)


class Terminal:
    def __init__(self, arguments):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        self.process = subprocess.Popen(
            [sys.executable, "-c", WITH_TERMINAL, "run", "tree.yaml", "--out", "run", *arguments],
            stdin=slave,
            stdout=subprocess.PIPE if "--json" in arguments else slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm"},
            start_new_session=True,
        )
        os.close(slave)
        self._unread = ""

    def type(self, text):
        os.write(self._master, text.encode())

    def read(self, patience):
        if select.select([self._master], [], [], patience)[0]:
            return os.read(self._master, 4096).decode(errors="replace")
        return ""

    def until(self, text):
        deadline = time.monotonic() + 60
        while text not in self._unread:
            assert time.monotonic() < deadline, self._unread
            self._unread += self.read(1)
        before, _, self._unread = self._unread.partition(text)
        return before

    def result(self):
        return json.loads(self.process.communicate(timeout=60)[0])

    def close(self):
        self.process.kill()
        self.process.communicate()
        os.close(self._master)


@pytest.fixture
def terminal(write):
    with ExitStack() as opened:

        def terminal(tree, *arguments):
            write(tree_yaml=tree)
            opened.callback((one := Terminal(arguments)).close)
            return one

        yield terminal


def test_early_and_late_keys_answer_nothing_and_json_stays_clean(terminal, tactree):
    first = "ask: {question: Hurry, choices: [retry, quit], timeout: 0.3 s, as: first}"
    run = terminal(f"do: [optional: [{first}], {QUESTION}]", "--json")
    run.type("quit\nqu")
    run.until("The question is withdrawn: Hurry")
    run.type("quit\nqu")
    run.until("QUESTION: Which one")
    run.until("Type retry or quit")
    run.type("it\n")
    run.until("Type retry or quit")
    run.type("RETRY\n")
    result = run.result()
    assert result["variables"] == {"answer": "retry"}
    kinds = [remark["kind"] for remark in result["dialogue"]]
    assert kinds == ["asked", "withdrawn", "asked", "answered"]
    assert tactree("replay run --json").json["same"]


def test_the_live_tree_stands_aside_and_a_key_stops_the_loop(terminal):
    loop = "repeat: {while: not $stop_requested, do: [wait: 10 s]}"
    run = terminal(f"do: [{QUESTION}, log: got $answer, {loop}]", "--time-limit", "none")
    run.until("Type retry or quit, and Enter")
    time.sleep(0.3)
    assert "peak force" not in run.read(0)
    run.type("quit\n")
    run.until("got quit")
    run.until("peak force")
    run.type("s\n")
    run.until("Stop requested")
    run.until("Success")
    assert run.process.wait(60) == 0


@pytest.mark.parametrize("key, reason", [("\x04", "no_operator"), ("\x03", "interrupted")])
def test_ctrl_d_leaves_a_question_unanswered_and_ctrl_c_aborts(terminal, key, reason):
    run = terminal(f"do: [{QUESTION}]", "--json")
    run.until("Type retry or quit")
    run.type(key)
    result = run.result()
    assert (result["reason"], result["variables"]) == (reason, {})


def test_without_a_terminal_only_a_script_answers(write, tactree):
    write(tree_yaml=f"do: [{QUESTION}]")
    assert tactree("run tree.yaml --json").json["reason"] == "no_operator"
    assert "Answered: quit" in tactree("run tree.yaml --answer quit").out
    evaluation = tactree("eval tree.yaml -n 3 -j 1 --answer retry --json").json
    assert evaluation["successes"] == 3 and "--answer retry" in evaluation["run_command"]
