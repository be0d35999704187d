"""What every format says about a plan for a new environment."""

from tfdoctor.core.wording import listed, printable
from tfdoctor.project.planning.plan import EnvironmentPlan


def headline(plan: EnvironmentPlan) -> str:
    return f"A new environment with Python {plan.python} and TensorFlow {plan.version}"


def rows(plan: EnvironmentPlan) -> list[tuple[str, str]]:
    """Changes that have one reason share a row."""
    found = [("why", plan.because)]
    if plan.source:
        found.append(("reads", plan.source))
    if plan.dates.general:
        found.append(("versions", f"what was current on {plan.dates.general}, unless it is pinned"))
    if plan.kept:
        found.append(("keeps", listed(plan.kept)))
    by_reason: dict[tuple[str, str], list[str]] = {}
    for change in plan.changes:
        place = f" ({change.location})" if change.location else ""
        by_reason.setdefault((change.verb, change.why), []).append(change.what + place)
    return found + [(verb, f"{listed(w, 20)}: {why}") for (verb, why), w in by_reason.items()]


def comments(plan: EnvironmentPlan) -> list[str]:
    """For a script, a requirements file and a YAML file alike."""
    lines = [f"{headline(plan)}, planned by tfdoctor."]
    lines += [f"{label}: {text}" for label, text in rows(plan)]
    lines += [f"Warning: {warning}" for warning in plan.warnings]
    # A backslash at the end would join the next line to the comment.
    return [f"# {printable(line)}".rstrip("\\ ") for line in lines]


def variables_to_set(plan: EnvironmentPlan) -> list[str]:
    cuda = plan.cuda
    if not (cuda.library_folders or cuda.links):
        return []
    return ["# After the install, run `tfdoctor fix`, so that TensorFlow finds NVIDIA's libraries."]
