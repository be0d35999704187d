"""A plan as the job of a transaction, and the program that runs that job in the target's Python."""

from dataclasses import asdict
from functools import cache
from pathlib import Path

from tfdoctor.fix.plan import BOUNDS_FILE, Export, Plan
from tfdoctor.fix.transaction.common import Data
from tfdoctor.fix.transaction.program import program_text

_PACKAGE = "_tfdoctor_probe"  # the name under which the probe's boot code imports a bundle


def job_for(plan: Plan) -> Data | None:
    """None where the plan changes no file."""
    steps = [
        {"number": plan.steps.index(step) + 1, "text": step.text, "operations": step.operations}
        for step in plan.runnable
        if step.operations
    ]
    if not steps or plan.target is None:
        return None
    actions = [action for step in plan.runnable for action in step.actions]
    return asdict(plan.target) | {
        "bounds": [name + bound for name, bound in plan.target.bounds.items()],
        "bounds_file": BOUNDS_FILE,
        "old_python": plan.python,
        "exports": [asdict(action) for action in actions if isinstance(action, Export)],
        "steps": steps,
    }


def program_for(job: Data) -> str:
    return program_text(transaction_sources(), job)


@cache
def transaction_sources() -> dict[str, str]:
    here = Path(__file__).parent
    paths = [here.parent / "probe" / "boot.py", *sorted((here / "transaction").glob("[!_]*.py"))]
    return {_PACKAGE: "", **{f"{_PACKAGE}.{path.stem}": path.read_text("utf-8") for path in paths}}
