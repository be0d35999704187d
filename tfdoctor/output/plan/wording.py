"""The words that every form of a plan puts above a step."""

from tfdoctor.fix.plan import Plan, Step

ABOUT_THE_TRANSACTION = (
    "The steps that change packages and files run as one transaction. It downloads first and makes",
    "a backup. It undoes the changes if a step fails or if TensorFlow works worse afterwards.",
    "The comments below show what each of these steps does.",
)
ABOUT_THE_PROGRAM = "The rest of this file is the transaction's program. REQUEST holds the steps."

_WHO = {
    "user": "by hand",
    "admin": "needs an admin",
    "windows": "on the Windows side",
    "program": "in your program",
}


def heading(plan: Plan, number: int, step: Step) -> str:
    if step.actor == "nobody":
        return f"{number}. There is no safe fix: {step.text}"
    who = _WHO.get(step.actor) or ("needs no admin" if plan.has_admin_route(step) else "")
    text = f"Or instead, {step.text}" if step.alternative else step.text
    first, _, rest = text.partition(" ")
    line = f"{number}. {first.capitalize() if first.isalpha() else first} {rest}"
    return f"{line} ({who})" if who else line
