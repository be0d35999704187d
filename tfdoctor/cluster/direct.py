"""Reaches each node through --exec alone, where that command names the node, as kubectl's does."""

from collections.abc import Callable
from dataclasses import replace

from tfdoctor.cluster.answers import Answer, read_reply
from tfdoctor.cluster.fanout import LocalWorker, run_on_nodes
from tfdoctor.cluster.job import Job

NODE = "{node}"


class Direct:
    def __init__(self, nodes: list[str]) -> None:
        self.nodes = nodes

    def ask(self, job: Job, fanout: int, on_answer: Callable[[Answer], None]) -> None:
        def command(node: str) -> list[str]:
            through = tuple(word.replace(NODE, node) for word in job.through)
            return replace(job, through=through).command(login_shell=False)

        run_on_nodes(
            LocalWorker,
            ((node, command(node)) for node in self.nodes),
            job.script(),
            job.seconds,
            fanout,
            lambda reply: on_answer(read_reply(reply, job)),
        )
