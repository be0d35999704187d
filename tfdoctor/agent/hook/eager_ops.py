"""Listens to single eager operations. That is too slow to leave on, so it lasts a few steps."""

import sys
import time
from typing import Any, Callable, Dict, List

from .patching import Hook, hide_own_frame

Listener = Callable[[str, Any, float, float], None]  # operation, result, CPU clock before and after

HOOK = Hook("operators")
thread_time = getattr(time, "thread_time", time.process_time)  # from Python 3.7
_ENTRIES = ("TFE_Py_FastPathExecute", "TFE_Py_Execute")
_listeners: List[Listener] = []
_originals: Dict[str, Any] = {}


def native_module() -> Any:
    modern = sys.modules.get("tensorflow.python.pywrap_tfe")  # from TensorFlow 2.2
    return modern or sys.modules["tensorflow.python.pywrap_tensorflow"]


def listen(listener: Listener) -> None:
    module = native_module()
    for name in () if _originals else _ENTRIES:
        _originals[name] = getattr(module, name)
        setattr(module, name, _tapped(_originals[name]))
    _listeners.append(listener)


def has_one_listener() -> bool:
    return len(_listeners) == 1


def stop_listening(listener: Listener) -> None:
    if listener in _listeners:
        _listeners.remove(listener)
    while _originals and not _listeners:
        setattr(native_module(), *_originals.popitem())


def _tapped(original: Any) -> Any:
    def execute(*args: Any) -> Any:
        began = thread_time()
        try:
            result = original(*args)
        except BaseException as error:
            hide_own_frame(error)
            raise
        HOOK.notify(_tell, (args, result, began, thread_time()))
        return result

    return execute


def _tell(event: Any) -> None:
    args, result, began, ended = event
    # The name follows the context, and in some versions a device's name, which is a path or empty.
    name = args[1] if args[1] and args[1][0] != "/" else args[2]
    for listener in tuple(_listeners):
        listener(name, result, began, ended)
