"""A comparison in words."""

from collections.abc import Iterator
from pathlib import Path

from tactree.cli.evaluation_summary import percent, some_seeds, trial_command
from tactree.cli.output import count, say
from tactree.runs.contrast import POINT, Contrast, Measure

Row = tuple[str, str, str, str, str]


def say_contrast(contrast: Contrast) -> None:
    for name, (about, _) in zip("AB", contrast, strict=True):
        settings = [f"{key}={text}" for key, text in about["settings"].items()]
        say(f"{name}: " + ", ".join([f"{about['tree']} on {about['cell']}", *settings]))
    say()
    rows = list(_rows(contrast))
    widths = [max(len(row[column]) for row in rows) for column in range(5)]
    for title, *cells in rows:
        aligned = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        say("  ".join(["", title.ljust(widths[0]), *aligned]).rstrip())
    for winner, seeds in ("B", contrast.gained), ("A", contrast.lost):
        if seeds:
            say()
            say(f"Only {winner} succeeds on {count(len(seeds), 'seed')}")
            say(f"  {some_seeds(seeds)}")
            for name, (about, _) in zip("AB", contrast, strict=True):
                if about["run_command"] or about["backend"] == "franka":
                    command = trial_command(seeds[0], Path(about["folder"]), about["run_command"])
                    say(f"  {name}: {command}")
    say()
    for warning in contrast.warnings:
        say(f"Warning: {warning}", colour="yellow")
    say(contrast.verdict, colour="green" if contrast.better else "yellow")
    if needed := contrast.trials_to_tell:
        points, fresh = (
            max(abs(contrast.success.change), POINT) * 100,
            contrast.paired.before[-1].seed + 1,
        )
        change = f"a change of {points:.3g} point{'' if round(points, 2) == 1 else 's'}"
        say(f"It takes about {needed:,} seeds to show {change}: -n {needed} --seed {fresh}")


def _rows(contrast: Contrast) -> Iterator[Row]:
    yield f"on {count(contrast.trials, 'seed')}", "A", "B", "B - A", "95% interval"
    rates = {"successes": contrast.success, "false successes": contrast.false_successes}
    for title, rate in rates.items():
        if rate:
            a, b = (f"{round(it * rate.pairs):,} ({percent(it)})" for it in (rate.a, rate.b))
            yield title, a, b, *_change(rate, "points", scale=100, decimals=1)
    if time := contrast.seconds:
        title = f"mean time, on the {time.pairs:,} where both succeed"
        yield title, f"{time.a:.2f} s", f"{time.b:.2f} s", *_change(time, "s")
    if force := contrast.peak_force:
        yield "mean peak force", f"{force.a:.2f} N", f"{force.b:.2f} N", *_change(force, "N")


def _change(measure: Measure, unit: str, scale: float = 1, decimals: int = 2) -> tuple[str, str]:
    mean, low, high = (f"{it * scale:+.{decimals}f}" for it in (measure.change, *measure.interval))
    return f"{mean} {unit}", f"{low} to {high}"
