"""Keras, and the packages that are built against one TensorFlow."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, Install, NoSafeFix, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import is_version, minor_of, numbers, satisfies
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import Build
from tfdoctor.knowledge.facts.packages import installed
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.remedies.tensorflow import allowed_range, change_package

from ._shared import DAMAGED_INSTALL, any_build

_LEGACY = "TF_USE_LEGACY_KERAS"


@check("keras-version-mismatch", needs=("packages",), unless=DAMAGED_INSTALL)
def keras_version_mismatch(snapshot: Snapshot) -> Iterator[Finding]:
    build, keras = any_build(snapshot), installed(snapshot, "keras")
    legacy = snapshot.variable(_LEGACY) in ("1", "true", "True")
    tf_keras, allowed = installed(snapshot, "tf-keras"), allowed_range(snapshot, "keras")
    keras_3 = build.has("keras-3")
    if (
        keras
        and is_version(keras.version)
        and not satisfies(keras.version, allowed)
        and not (legacy and tf_keras)
    ):
        same_major = (numbers(keras.version) >= (3,)) == keras_3
        yield finding(
            "keras-version-mismatch",
            f"{build.name} needs keras{allowed}, but {keras.version} is installed",
            [],
            change_package(snapshot, "keras", allowed),
            severity="warning" if same_major else "error",
        )
    if not keras_3:
        return
    wanted = f"=={minor_of(build.version)}.*"
    need_keras_2 = [
        str(package)
        for name, versions in load_matrix().need_keras_2.items()
        if (package := installed(snapshot, name)) and satisfies(package.version, versions)
    ]
    if tf_keras and not satisfies(tf_keras.version, wanted):
        summary = f"{tf_keras} is incompatible with {build.name}"
    elif tf_keras is None and legacy:
        summary = f"{_LEGACY} is set, but tf-keras is not installed, so tf.keras will not load"
    elif tf_keras is None and need_keras_2:
        need = "needs" if len(need_keras_2) == 1 else "need"
        summary = f"{listed(need_keras_2)} {need} Keras 2 (tf-keras) beside Keras 3"
    else:
        return
    remedies = _install_companion(snapshot, build, "tf-keras", wanted)
    if legacy:
        remedies.append(
            SetVariable(f"use Keras 3: unset {_LEGACY}", _LEGACY, None, alternative=True)
        )
    yield finding(
        "keras-version-mismatch", summary, [], remedies, severity="error" if legacy else "warning"
    )


@check("addon-version-mismatch", needs=("packages",), unless=DAMAGED_INSTALL)
def addon_version_mismatch(snapshot: Snapshot) -> Iterator[Finding]:
    build, matrix = any_build(snapshot), load_matrix()
    minor = minor_of(build.version)
    for name in matrix.same_minor.split():
        package = installed(snapshot, name)
        if package is None or name == "tf-keras":
            continue
        remedies = _install_companion(snapshot, build, name, f"=={minor}.*")
        if minor_of(package.version) != minor:
            summary = f"{package} was built for TensorFlow {minor_of(package.version)}, not {minor}"
            yield finding("addon-version-mismatch", summary, [], remedies, severity="warning")
        elif build.conda and package.installer != "conda":
            summary = f"pip's {package} was built for PyPI's TensorFlow, and this one is conda's"
            advice = Advice(f"install TensorFlow and {name} with the same tool, pip or conda")
            yield finding("addon-version-mismatch", summary, [], [advice], severity="warning")
    for name, supported_by_minor in matrix.companions.items():
        package = installed(snapshot, name)
        supported = supported_by_minor.get(minor_of(package.version)) if package else None
        if supported and not satisfies(build.version, supported):
            fitting = [
                version
                for version, each in supported_by_minor.items()
                if satisfies(build.version, each)
            ]
            remedies = [
                NoSafeFix(
                    f"no {name} supports TensorFlow {minor}: uninstall it if you do not use it"
                )
            ]
            if fitting:
                remedies = _install_companion(snapshot, build, name, f"=={fitting[-1]}.*")
            summary = f"{package} supports TensorFlow {supported}, not {build.version}"
            yield finding("addon-version-mismatch", summary, [], remedies, severity="warning")


def _install_companion(snapshot: Snapshot, build: Build, name: str, specifier: str) -> list[Remedy]:
    """Companions require `tensorflow` by name, so an installer may replace or overwrite it."""
    package = build.distribution
    if package and package.name == "tensorflow" and not build.conda:
        return [
            Install(
                f"install {name}{specifier}", (name + specifier, f"tensorflow=={package.version}")
            )
        ]
    text = f"install {name}{specifier}, without the `tensorflow` that it requires"
    return [Install(text, (name + specifier,), no_dependencies=True)]
