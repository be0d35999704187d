"""The JSON form of an audit, which scripts depend on."""

import json
from typing import Any

from tfdoctor.cluster.groups import Audit, Group
from tfdoctor.cluster.node import Node
from tfdoctor.output.audit.wording import headline
from tfdoctor.output.options import RenderOptions
from tfdoctor.output.plan.json import plan_data
from tfdoctor.output.report.json import report_data

SCHEMA = 1


def render(audit: Audit, options: RenderOptions) -> str:
    """A line for each node and group. One tree for thousands would take ten times the memory."""
    nodes = ",\n".join(f"{json.dumps(n.name)}: {json.dumps(_node_data(n))}" for n in audit.nodes)
    groups = ",\n".join(json.dumps(_group_data(group)) for group in audit.groups)
    head = {"schema": SCHEMA, "headline": headline(audit), "interrupted": audit.interrupted}
    return f'{json.dumps(head)[:-1]},\n"nodes": {{\n{nodes}\n}},\n"groups": [\n{groups}\n]}}\n'


def _node_data(node: Node) -> dict[str, Any]:
    return {
        "status": node.status,
        "state": node.state,
        "reason": node.reason,
        "report": report_data(node.report) if node.report else None,
    }


def _group_data(group: Group) -> dict[str, Any]:
    example = group.example
    return {
        "nodes": group.nodeset,
        "count": len(group.members),
        "state": example.state,
        "differs": {c.name.lower(): {"usual": c.before, "here": c.after} for c in group.differs},
        "example": example.name,
        "plan": plan_data(example.plan) if example.plan else None,
    }
