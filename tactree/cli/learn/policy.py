"""`tactree learn policy`"""

from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import options
from tactree.cli.learn.training import interrupted, progress_shown, require_extra
from tactree.cli.output import Exit, count, print_json, say, stdout_reserved
from tactree.core.errors import Place
from tactree.core.problems import mistake

_ENV = "A Gymnasium id, module:Class, file.py:Class, or an example such as pendulum."
_FIRST_TEST_SEED = 100_000


def command(
    environment: Annotated[str, typer.Argument(metavar="ENV", help=_ENV)],
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as swing.onnx.")
    ],
    latent: Annotated[
        int,
        typer.Option(min=0, max=32, metavar="N", help="Learn a state of N numbers. 0: raw input."),
    ] = 0,
    rounds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Of learning.")] = 15,
    rollouts: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="Episodes in each round.")
    ] = 10,
    discount: Annotated[
        float, typer.Option(metavar="G", help="The policy looks 1 / (1 - G) steps ahead.")
    ] = 0.95,
    kl_bound: Annotated[
        float, typer.Option(metavar="NATS", help="How far one update may move.")
    ] = 0.2,
    centres: Annotated[
        int, typer.Option(min=10, max=2000, metavar="N", help="Of the kernel. More fit finer.")
    ] = 200,
    anneal: Annotated[bool, typer.Option(help="Shorten the steps of the last rounds.")] = True,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For episodes and weights.")
    ] = 0,
    json: options.Json = False,
) -> Exit:
    """Learn a policy for a Gymnasium environment by trial. Run it again to resume."""
    if out.suffix != ".onnx":
        raise typer.BadParameter(f'name a file like swing.onnx; got "{out}"', param_hint="--out")
    for option, value, limit in ("--discount", discount, 1), ("--kl-bound", kl_bound, 1.5):
        if not 0 < value < limit:
            cure = f"give more than 0 and less than {limit}; got {value:g}"
            raise typer.BadParameter(cure, param_hint=option)
    _refuse_tree(environment)
    require_extra("learn", "torch", "gymnasium")

    from tactree.learning.policy.environments import make
    from tactree.learning.policy.training import Recipe, checkpoint_of, learn

    recipe = Recipe(rounds, rollouts, latent, seed, discount, kl_bound, centres, anneal)
    try:
        with (
            stdout_reserved(json),
            make(environment) as env,
            progress_shown(shown=not json) as progress,
        ):
            training = learn(env, out, recipe, progress)
    except KeyboardInterrupt as interrupt:
        return interrupted(interrupt, [checkpoint_of(out)], json=json)
    curves = out.with_suffix(".curves.svg")
    if json:
        print_json({"status": "success", "model": str(out), "curves": str(curves), **training})
    else:
        say(f"Saved {out} after {count(rounds * rollouts, 'roll-out')}; its curves are in {curves}")
        say(f"Test it on fresh seeds: tactree score {out} {environment}")
    return Exit.SUCCESS


def score(model: Path, names: list[Path], trials: int, *, json: bool) -> Exit:
    """`tactree score` for a policy."""
    if len(names) > 1:
        raise typer.BadParameter("a policy is scored in one environment", param_hint="DATA")
    _refuse_tree(str(names[0]))
    require_extra("score", "gymnasium")

    from tactree.learning.policy import testing
    from tactree.learning.policy.environments import make

    with stdout_reserved(json), make(str(names[0])) as env:
        scores = testing.score(model, env, range(_FIRST_TEST_SEED, _FIRST_TEST_SEED + trials))
    if json:
        print_json({"status": "success", "model": str(model), "kind": "policy", **scores})
        return Exit.SUCCESS
    say(f"{model} in {count(trials, 'episode')} of {names[0]}")
    for name, each in ("policy", scores), ("middle action", scores["baseline"]):
        line = f"{name:14}mean return {each['return']:<9.4g}"
        if "successes" in each:
            low, high = each["interval"]
            line += f" {each['successes']} of {trials} succeeded ({low:.1%} to {high:.1%})"
        say(line.rstrip())
    return Exit.SUCCESS


def _refuse_tree(name: str) -> None:
    if name.endswith((".yaml", ".yml")):
        cure = (
            f'write a function that returns TreeEnv("{name}", declaration, reward), and give it as '
            'file.py:function. See "Training in a tree" in docs/running-policies.md'
        )
        raise mistake(Place(name), f"a tree becomes an environment through TreeEnv; {cure}")
