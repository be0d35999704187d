"""Saves and judges each answer as it arrives, and shows the audit's progress."""

from collections.abc import Callable, Mapping
from pathlib import Path

from tfdoctor.cluster import store
from tfdoctor.cluster.answers import Answer
from tfdoctor.cluster.groups import Audit, make_audit
from tfdoctor.cluster.history import Standing
from tfdoctor.cluster.judging import Judge
from tfdoctor.cluster.node import Node
from tfdoctor.cluster.peers import compared_with_peers
from tfdoctor.core.errors import InputError
from tfdoctor.core.wording import counted


class Gathering:
    def __init__(
        self, names: list[str], judge: Judge, folder: Path | None, show: Callable[[str], None]
    ) -> None:
        self._names, self._judge, self._folder, self._show = names, judge, folder, show
        self._nodes: dict[str, Node] = {}
        self._unhealthy = 0
        self.save_failure: InputError | None = None

    def take(self, answer: Answer) -> None:
        self._save(answer)
        node = self._nodes[answer.node] = self._judge.judge(answer)
        self._unhealthy += node.state != "healthy"
        done = f"{len(self._nodes)} of {counted(len(self._names), 'node')} done"
        self._show(f"{done}, {self._unhealthy} with problems" if self._unhealthy else done)

    def audit(self, interrupted: bool, earlier: Mapping[str, Standing] | None = None) -> Audit:
        for name in self._names:
            if name not in self._nodes:
                self.take(Answer(name, "timeout", "the audit was interrupted before it answered"))
        cards = {name: standing.census for name, standing in (earlier or {}).items()}
        nodes = compared_with_peers(list(self._nodes.values()), self._judge.options, cards)
        return make_audit(nodes, interrupted)

    def _save(self, answer: Answer) -> None:
        """A full disk must not prevent the report."""
        try:
            if self._folder:
                store.save(self._folder, answer)
        except InputError as error:
            self.save_failure = error


def standings_in(folder: Path, names: list[str], judge: Judge) -> dict[str, Standing]:
    """Of a saved audit, judged by today's rules, so that only the nodes can have changed."""
    nodes = [judge.judge(answer) for answer in store.load(folder, names)]
    nodes = compared_with_peers(nodes, judge.options, {})
    return {node.name: Standing.of(node) for node in nodes}
