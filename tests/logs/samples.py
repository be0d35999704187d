"""The sample logs, and what the tests of this folder share."""

from pathlib import Path

from tfdoctor.knowledge.datafile import read_yaml
from tfdoctor.logs import LogScanner, explain_text

_BY_CAUSE = read_yaml(Path(__file__).with_name("samples.yaml"), dict)
LOOK_ALIKES = _BY_CAUSE.pop("no-fault")
SAMPLES = [(cause, log) for cause, logs in _BY_CAUSE.items() for log in logs]

CUDNN = "Loaded runtime CuDNN library: 8.2.1 but source was compiled with: 8.9.4.\n"
CUDNN_SUMMARY = "cuDNN 8.2.1 loads, but this TensorFlow needs 8.9 or a later 8.x"


SITE = "/srv/env/lib/python3.11/site-packages"


def traceback(error, *paths):
    frames = (
        f'  File "{path}", line {n}, in run\n    step()\n' for n, path in enumerate(paths, 10)
    )
    return f"Traceback (most recent call last):\n{''.join(frames)}{error}\n"


def ids(log):
    return [finding.id for finding in explain_text(log)]


def faults(log):
    return [finding.id for finding in explain_text(log) if finding.severity != "info"]


def scanned(*pieces):
    scanner = LogScanner()
    for piece in pieces:
        scanner.feed(piece)
    return scanner


def words(finding):
    """Everything that a finding of a JSON report says."""
    remedies = [remedy["text"] for remedy in finding["remedies"]]
    return " ".join([finding["summary"], *finding["evidence"], finding["why"], *remedies])
