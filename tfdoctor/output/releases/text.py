"""The releases that suit a machine, for people."""

from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.release_report import Recommendation, ReleaseList, Suitability
from tfdoctor.fix.plan import Command
from tfdoctor.knowledge.releases import Machine
from tfdoctor.output.options import RenderOptions
from tfdoctor.output.plan.sh import command_line


def render(listing: ReleaseList, options: RenderOptions) -> str:
    layout = options.layout
    lines = [*layout.wrap(f"For {_machine_text(listing.machine)}:"), ""]
    lines.append(layout.paint("  TensorFlow  Python     CUDA  cuDNN  Driver     Suits", "dim"))
    for row in listing.releases:
        pythons = f"{row.python[0]}-{row.python[-1]}"
        cells = f"  {row.version:12}{pythons:11}{row.cuda:6}{row.cudnn:7}{row.driver or '':11}"
        lines += layout.wrap(_answer(row), cells, " " * len(cells))
    lines.append("")
    if listing.reason:
        lines += layout.wrap(f"Nothing fits: {listing.reason}.")
    if best := listing.recommended:
        python = f", with Python {listing.other_python}" if listing.other_python else ""
        lines += [f"Recommended: TensorFlow {best.version}{python}", f"  {install_command(best)}"]
        lines += [line for note in best.notes for line in layout.wrap(note, "  note: ", " " * 8)]
    return "\n".join(lines) + "\n"


def install_command(install: Recommendation) -> str:
    return command_line(Command(("python", "-m", "pip", "install", *install.requirements)))


def _answer(release: Suitability) -> str:
    if release.obstacles:
        return f"no: {release.obstacles[0]}".removeprefix("no: has ")  # "no wheel for ..." says it
    return "yes, with a known defect" if release.defective else "yes"


def _machine_text(machine: Machine) -> str:
    cards = listed(machine.capabilities)
    gpus = f"GPUs of compute capability {cards}" if cards else "any GPU"
    parts = [
        f"Python {machine.python}" if machine.python else "any Python",
        gpus if machine.wants_gpu else "the CPU",
    ]
    if machine.driver and machine.wants_gpu:
        parts.append(f"driver {machine.driver.removesuffix('.999')}")
    return f"{listed(parts)}, on {machine.platform}"
