"""`tactree learn`: a module for each kind of model."""

import typer

from tactree.cli.learn import coupling, grasp, insertion, material, motion, policy, slip

app = typer.Typer(help="Train a model for a skill.", rich_markup_mode=None)
app.command("coupling")(coupling.command)
app.command("grasp")(grasp.command)
app.command("insertion")(insertion.command)
app.command("material")(material.command)
app.command("motion")(motion.command)
app.command("policy")(policy.command)
app.command("slip")(slip.command)
