"""Finds which of several untried packages break TensorFlow, before any of them is changed."""

from typing import Callable, Dict, List

from .common import name_in, say
from .import_check import observe
from .processes import Runner


def find_culprits(
    likely: List[str], others: List[str], unpack: Callable[[str], str], python: str, runner: Runner
) -> List[str]:
    """The fewest of these earlier versions that cure it, or none if they do not.

    `unpack` downloads one requirement into a folder of its own.
    """
    folders: Dict[str, str] = {}

    def works_with(requirements: List[str]) -> bool:
        say("Trying TensorFlow with an earlier " + " and ".join(map(name_in, requirements)) + ".")
        folders.update({text: unpack(text) for text in requirements if text not in folders})
        trial = runner.with_packages_from(*(folders[text] for text in requirements))
        return observe(python, trial).has_keras

    needed = list(likely)
    if not works_with(needed):
        needed += others
        if not (others and works_with(needed)):
            return []
    for requirement in reversed(list(needed)):
        fewer = [each for each in needed if each != requirement]
        if fewer and fewer != likely and works_with(fewer):
            needed = fewer
    return needed
