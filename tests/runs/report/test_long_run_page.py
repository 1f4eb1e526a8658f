from playwright.sync_api import expect

import tactree
from tactree import read_record

TREE = """
do:
  - wait: 1 s
  - ask: {question: "<b>Go</b> on?", choices: [yes, no], as: answer}
  - wait: 1 s
"""


def test_a_later_part_says_where_it_stands_and_lists_the_dialogue(browse, tmp_path):
    (tmp_path / "tree.yaml").write_text(TREE)
    task = tactree.load(tmp_path / "tree.yaml", "peg_in_hole", answers="yes")
    task.rotating(250_000).run(out=tmp_path / "run")
    part = tmp_path / "run" / "run-0002.mcap"
    skipped = read_record(part).time[0]
    page = browse(part, film=False)
    expect(page.locator("h1")).to_have_text("The run goes on")
    expect(page.locator("#stretch")).to_contain_text(f"count from {skipped:.2f} s")
    expect(page.locator("#dialogue li")).to_have_text(
        [
            f"{1 - skipped:.2f} s{text}"
            for text in ("Asked: <b>Go</b> on? [yes/no]", "Answered: yes")
        ]
    )
