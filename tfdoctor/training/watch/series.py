"""A curve that takes the same room however long it gets."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Series(Generic[T]):
    """When it is full, neighbours on the axis `position` are joined by `merge`."""

    def __init__(
        self, position: Callable[[T], float], merge: Callable[[T, T], T], most: int = 400
    ) -> None:
        self.points: list[T] = []
        self._position = position
        self._merge = merge
        self._most = most

    def add(self, point: T) -> None:
        if len(self.points) >= self._most:
            self._thin()
        self.points.append(point)

    def _thin(self) -> None:
        first, *rest = self.points
        start = self._position(first)
        width = (self._position(rest[-1]) - start) / (self._most // 2) or 1
        buckets: dict[int, T] = {}
        for point in rest:
            index = int((self._position(point) - start) / width)
            buckets[index] = self._merge(buckets[index], point) if index in buckets else point
        self.points = [first, *buckets.values()]
