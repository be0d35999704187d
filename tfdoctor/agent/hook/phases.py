"""The calls that have no other hook, but belong to a phase of the time budget."""

from typing import Any

from .patching import Hook
from .stopwatch import CALLBACKS, COMPUTE


def hook_optimizers(hook: Hook, module: Any) -> None:
    names = ("BaseOptimizer", "_BaseOptimizer", "OptimizerV2")
    optimizer = next(vars(module)[name] for name in names if name in vars(module))
    for name in ("apply", "apply_gradients"):
        if hasattr(optimizer, name):
            hook.charge(optimizer, name, COMPUTE)


def hook_saving(hook: Hook, module: Any) -> None:
    for owner in ("Checkpoint", "CheckpointManager", "Saver", "Model"):
        for name in ("save", "save_weights", "write"):
            if hasattr(vars(module).get(owner), name):
                hook.charge(vars(module)[owner], name, CALLBACKS)
