"""The work of one node in an audit: activate the environment, probe it, and run the benchmark."""

import os
import sys
from typing import Any, Dict

from .packing import own_sources, script_for


def main(request: Dict[str, Any]) -> None:
    """With an argument, this Python only prepares, and then hands over to the target's Python."""
    parts = request["parts"]
    if sys.argv[1:]:
        from .activation import main as activation

        script = script_for(own_sources(), "node", {"parts": parts})
        activation.main(dict(parts["activation"], script=script))
    # The probe ends its own process, so it gets a child where the benchmark must follow.
    probe_process = os.fork() if "bench" in parts else None
    if probe_process:
        os.waitpid(probe_process, 0)
        from .bench import main as bench

        bench.main(dict(request, **parts["bench"]))
    else:
        from .probe import main as probe

        probe.main(dict(request, **parts["probe"]))
