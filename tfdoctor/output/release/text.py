"""What one release needs, for people."""

from tfdoctor.diagnosis.release_report import ReleaseDetails
from tfdoctor.output.options import RenderOptions
from tfdoctor.output.releases.text import install_command


def render(details: ReleaseDetails, options: RenderOptions) -> str:
    release, needs, layout = details.suitability, details.needs, options.layout
    tensorrt = f"libnvinfer.so.{needs.tensorrt}, only for TF-TRT" if needs.tensorrt else "not used"
    rows = [
        ("Patches", ", ".join(needs.patches)),
        ("Python", f"{release.python[0]} to {release.python[-1]}, on glibc {needs.glibc} or later"),
        ("CUDA", release.cuda),
        ("cuDNN", f"{release.cudnn}, or later with the same major version"),
        ("TensorRT", tensorrt),
        ("Driver", f"{release.driver} or later; on WSL2, {needs.windows_driver}"),
        ("GPUs", f"machine code for compute capability {release.capabilities}"),
        ("Libraries", ", ".join(needs.sonames)),
        *(("Limit", text) for text in needs.limits),
        *(("Defect", text) for text in needs.defects),
        *(("Problem", f"it {text}") for text in release.obstacles),
        *(("Note", text) for text in (release.install.notes if release.install else ())),
    ]
    lines = [layout.paint(f"TensorFlow {release.version}", "bold"), *layout.table(rows)]
    if release.install:
        lines += ["", f"  {install_command(release.install)}"]
    return "\n".join(lines) + "\n"
