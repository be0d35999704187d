"""Which GPUs a build has code for."""

import re
from typing import Literal

from msgspec import Struct

from tfdoctor.core.versions import numbers

# TensorFlow lists any card from here up, whether or not it has code for it.
LEAST_LISTED = (3, 5)


class Targets(Struct, frozen=True):
    capabilities: tuple[tuple[int, int], ...]
    ptx: tuple[int, int] | None

    @classmethod
    def parse(cls, text: str) -> "Targets | None":
        """From "sm_80 compute_90", "80, 90" or "8.0, 9.0". A bare list has PTX for its last."""
        found = re.findall(r"(compute_|sm_)?(\d{1,2})\.?(\d)(?!\d)", text)
        capabilities = tuple(sorted({(int(major), int(minor)) for _, major, minor in found}))
        with_ptx = [(int(major), int(minor)) for kind, major, minor in found if kind != "sm_"]
        named = any(kind for kind, _, _ in found)
        return cls(capabilities, (min if named else max)(with_ptx, default=None)) if found else None

    def fit(self, capability: str) -> Literal["native", "ptx", "too-old", "too-new"]:
        """Machine code also runs on later minors of its own major; PTX on anything later."""
        card = numbers(capability)
        if any(target[:1] == card[:1] and target <= card for target in self.capabilities):
            return "native"
        if self.ptx and self.ptx <= card:
            return "ptx"
        return "too-new" if card > self.capabilities[-1] else "too-old"

    def __str__(self) -> str:
        return ", ".join(f"{major}.{minor}" for major, minor in self.capabilities)
