"""Writes the page of all causes: python docs/findings_page.py > docs/findings.md"""

from tfdoctor.diagnosis.cause_list import causes_named
from tfdoctor.output.rendering import render

INTRODUCTION = """\
# Findings

Every cause that tfdoctor reports, by group. `--only` and `--skip` take ids and groups, and
`tfdoctor checks ID` prints one entry. Severity and scope are the usual ones: a finding may be
milder where it does no harm.

This page is generated: `python docs/findings_page.py > docs/findings.md`.

"""


def page() -> str:
    return INTRODUCTION + render(causes_named(None), "markdown")


if __name__ == "__main__":
    print(page(), end="")
