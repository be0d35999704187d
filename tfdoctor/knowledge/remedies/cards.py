"""Advice that is right for one card only. An audit tells the faults of cards apart by it."""

from dataclasses import dataclass
from typing import Literal

from tfdoctor.core.remedies import Advice
from tfdoctor.knowledge.xids import Repair

Need = Repair | Literal["configure", "watch"]


@dataclass(frozen=True, kw_only=True)
class CardAdvice(Advice):
    card: str  # its bus address
    need: Need


def for_card(address: str | None, need: Need, advice: Advice) -> Advice:
    return CardAdvice(**vars(advice), card=address, need=need) if address else advice


def the_card(address: str | None) -> str:
    return f"the GPU at {address}" if address else "that GPU"
