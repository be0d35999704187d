"""Watches calls without changing them. A hook that fails turns itself off."""

import functools
import sys
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set, Tuple, TypeVar

from .stopwatch import PYTHON, stopwatch

T = TypeVar("T")

installed: Set[str] = set()
turned_off: Dict[str, str] = {}  # hook: the reason


class Call:
    """One call of an observed function. `note` is the hook's own, from before to after."""

    __slots__ = ("args", "error", "kwargs", "note", "result")

    def __init__(self, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        self.args = args
        self.kwargs = kwargs
        self.note: Any = None
        self.result: Any = None
        self.error: Optional[type] = None

    def argument(self, position: int, name: str) -> Any:
        return self.args[position] if position < len(self.args) else self.kwargs.get(name)


Listener = Callable[[Call], None]


class Hook(NamedTuple):
    name: str

    def observe(
        self,
        owner: Any,
        attribute: str,
        before: Optional[Listener] = None,
        after: Optional[Listener] = None,
        phase: int = PYTHON,
        when: Optional[Callable[[Tuple[Any, ...]], bool]] = None,
    ) -> None:
        """The call's time goes to `phase`. `when` spares most calls of a hot function the rest."""
        self.replace(
            owner, attribute, lambda inner: self.observing(inner, before, after, phase, when)
        )

    def observing(
        self,
        original: Any,
        before: Optional[Listener],
        after: Optional[Listener],
        phase: int,
        when: Optional[Callable[[Tuple[Any, ...]], bool]] = None,
    ) -> Any:
        notify = self.notify

        def observed(*args: Any, **kwargs: Any) -> Any:
            call = Call(args, kwargs) if not when or when(args) else None
            if call and before:
                notify(before, call)
                args = call.args
            previous = stopwatch.enter(phase) if phase else None
            try:
                result = original(*args, **kwargs)
                if call:
                    call.result = result
                return result
            except BaseException as error:
                if call:
                    call.error = type(error)
                hide_own_frame(error)
                raise
            finally:
                if call and after:
                    notify(after, call)
                if previous is not None:
                    stopwatch.switch(previous)

        return observed

    def charge(self, owner: Any, attribute: str, phase: int) -> None:
        """Gives the time of each call to `phase`, and does nothing else."""
        self.replace(owner, attribute, functools.partial(_charging, phase))

    def replace(self, owner: Any, attribute: str, wrap: Callable[[Any], Any]) -> None:
        """Puts `wrap(original)` in a function's place, once for each hook."""
        original = getattr(owner, attribute)
        hooks = getattr(original, "_tfdoctor_hooks", ())
        if self.name in hooks:
            return  # inherited, or exported by two modules
        wrapper = functools.wraps(original)(wrap(original))
        wrapper.__annotations__ = getattr(original, "__annotations__", {})
        vars(wrapper).update(
            _tfdoctor_hooks=(*hooks, self.name), __signature__=_signature(original)
        )
        is_static = isinstance(vars(owner).get(attribute), staticmethod)
        setattr(owner, attribute, staticmethod(wrapper) if is_static else wrapper)

    def notify(self, listener: Callable[[T], None], call: T) -> None:
        if self.name in turned_off:
            return
        try:
            listener(call)
        except (MemoryError, RecursionError):
            pass  # the program's problem, and no sign that the hook is incompatible
        except Exception as error:
            if _is_from_a_signal_handler(error):
                raise  # the program's own, such as a timeout, which happened to land in the hook
            turned_off[self.name] = _describe(error)


def _charging(phase: int, original: Any) -> Any:
    def charged(*args: Any, **kwargs: Any) -> Any:
        previous = stopwatch.enter(phase)
        try:
            return original(*args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            raise
        finally:
            if previous is not None:
                stopwatch.switch(previous)

    return charged


def hide_own_frame(error: BaseException) -> None:
    """From Python 3.11 this keeps a wrapper out of tracebacks."""
    if error.__traceback__:
        error.with_traceback(error.__traceback__.tb_next)


Installer = Callable[[Hook, Any], None]


class ImportWatcher:
    """A finder that finds nothing: at each import it hooks the modules that have since loaded.

    Wrapping their loaders would be more direct, but would show in the program's import errors.
    """

    def __init__(self) -> None:
        self._wanted: Dict[str, List[Tuple[Hook, Installer]]] = {}
        self._loading: List[str] = []

    def when_loaded(self, name: str, install: Installer, *modules: str) -> None:
        """`modules` are the places where different versions keep the same thing."""
        for module in modules:
            self._wanted.setdefault(module, []).append((Hook(name), install))
            if module in sys.modules:
                self._loading.append(module)

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        if self._loading:
            self._hook_loaded_modules()
        if fullname in self._wanted and fullname not in self._loading:
            self._loading.append(fullname)

    def _hook_loaded_modules(self) -> None:
        for name in list(self._loading):
            module = sys.modules.get(name)
            spec = getattr(module, "__dict__", {}).get("__spec__")
            if module is None or getattr(spec, "_initializing", False):
                continue
            self._loading = [other for other in self._loading if other != name]
            for hook, install in self._wanted.pop(name, ()):
                try:
                    install(hook, module)
                    installed.add(hook.name)
                except Exception:
                    pass  # another of its modules may fit; if none does, the report says so


def _signature(function: Any) -> Any:
    """Keras reads signatures with getfullargspec, which does not see through a wrapper."""
    inspect = sys.modules.get("inspect")
    try:
        return inspect.signature(function) if inspect else None
    except (TypeError, ValueError):
        return None


def _is_from_a_signal_handler(error: Exception) -> bool:
    import signal
    import traceback

    handlers = (signal.getsignal(number) for number in range(1, signal.NSIG))
    codes = [getattr(handler, "__code__", None) for handler in handlers]
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:200]
