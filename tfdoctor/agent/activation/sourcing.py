"""Runs activation scripts in a shell of their own, and reads back its variables."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from typing import IO, Dict, List, Union, cast

from . import Refusal

SCRIPT_SUFFIX = ".bat" if sys.platform == "win32" else ".sh"
MOST_SECONDS = 120
_SECONDS_TO_DRAIN = 2
_LAST_STEP = "TFDOCTOR_ACTIVATED"
# The shell's own variables. With BASH_ENV, it would read the user's start-up file a second time.
_SHELL_VARIABLES = ("BASH_ENV", "SHELLOPTS", "PWD", "OLDPWD", "SHLVL", "_", _LAST_STEP)


def sourcing(script: str) -> str:
    return f'call "{script}"' if sys.platform == "win32" else f". {shlex.quote(script)}"


def after_running(lines: List[str], variables: Dict[str, str], prefix: str) -> Dict[str, str]:
    """As in the user's shell, a script that fails does not stop the next. `prefix` owns them."""
    if not lines:
        return variables
    given = {name: value for name, value in variables.items() if name not in _SHELL_VARIABLES}
    try:
        output = _output_of(_command(lines), given)
    except subprocess.TimeoutExpired as error:
        raise _refusal(prefix, f"did not finish in {MOST_SECONDS} s") from error
    except OSError as error:
        raise _refusal(prefix, f"could not be run ({error.strerror})") from error
    if sys.platform == "win32":
        pairs = [line.partition("=") for line in output.decode("utf-16-le", "replace").splitlines()]
        found = {name.upper(): value for name, _, value in pairs if name}
    else:
        pairs = [entry.partition("=") for entry in os.fsdecode(output).split("\0")]
        found = {name: value for name, _, value in pairs if name}
    if _LAST_STEP not in found:
        raise _refusal(prefix, "failed, and ended their shell")
    result = {name: value for name, value in found.items() if name not in _SHELL_VARIABLES}
    return dict(result, **{name: variables[name] for name in _SHELL_VARIABLES if name in variables})


def _command(lines: List[str]) -> Union[str, List[str]]:
    """What the scripts print is dropped, so that the output holds the variables alone."""
    if sys.platform == "win32":
        steps = [f"{line} >nul" for line in lines] + [f"set {_LAST_STEP}=1", "set"]
        return '"{}" /d /u /s /c "{}"'.format(os.environ.get("COMSPEC", "cmd"), "& ".join(steps))
    script = "{{\n{}\n}} >/dev/null\n{}=1 exec /usr/bin/env -0".format("\n".join(lines), _LAST_STEP)
    bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
    return [bash, "--norc", "-c", script] if bash else ["/bin/sh", "-c", script]


def _output_of(command: Union[str, List[str]], variables: Dict[str, str]) -> bytes:
    shell = subprocess.Popen(
        command,
        bufsize=0,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    pieces: List[bytes] = []

    def read() -> None:
        with cast(IO[bytes], shell.stdout) as pipe:
            for piece in iter(lambda: pipe.read(1 << 16), b""):
                pieces.append(piece)

    reader = threading.Thread(target=read, daemon=True)
    try:
        reader.start()
        shell.wait(MOST_SECONDS)
    finally:
        if shell.poll() is None:
            if sys.platform != "win32":
                os.killpg(shell.pid, signal.SIGKILL)
            shell.kill()
            shell.wait()
    reader.join(_SECONDS_TO_DRAIN)  # a server that a script has started can hold the pipe open
    return b"".join(pieces)


def _refusal(prefix: str, problem: str) -> Refusal:
    return Refusal(
        f"the activation scripts of {prefix} {problem}; --python examines a Python without them"
    )
