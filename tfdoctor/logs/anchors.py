"""Tells which of several hundred strings occur in a text, in one pass over it.

Most lines of a log differ only in their numbers, so the search starts in a digest without digits or
repeated lines. The digest is read as aligned 8-byte words. A string of 15 bytes or more always
covers at least one such word, so one set intersection rules out nearly every string.
"""

from collections.abc import Iterable, Sequence

_WORD = 8
_COVERS_A_WORD = 2 * _WORD - 1
_DIGITS = b"0123456789"
_END_OF_PREFIX = b"]"  # TensorFlow puts one before each message
_COLON_AS_END = bytes.maketrans(b":", _END_OF_PREFIX)  # so that progress lines repeat too


class AnchorIndex:
    def __init__(self, anchors: Iterable[bytes]) -> None:
        self._keys = {anchor: max(_pieces(anchor), key=len) for anchor in anchors}
        # A short key has an alignment without a whole word, and so always stays a candidate.
        self._short: list[bytes] = []
        self._by_first_word: dict[int, list[tuple[bytes, frozenset[int]]]] = {}
        for anchor, key in self._keys.items():
            if len(key) < _COVERS_A_WORD:
                self._short.append(anchor)
                continue
            for words in (_words(key[shift:]) for shift in range(_WORD)):
                self._by_first_word.setdefault(words[0], []).append((anchor, frozenset(words)))

    def find(self, text: bytes) -> dict[bytes, tuple[int, int]]:
        """The strings that occur, each with the offsets of its first and last occurrence."""
        digest = _END_OF_PREFIX.join(set(_pieces(text)))
        words = set(_words(digest))
        covered = {
            anchor
            for first_word in words.intersection(self._by_first_word)
            for anchor, needed in self._by_first_word[first_word]
            if needed <= words
        }
        return {
            anchor: (first, text.rfind(anchor))
            for anchor in (*self._short, *covered)
            if self._keys[anchor] in digest and (first := text.find(anchor)) >= 0
        }


def _pieces(text: bytes) -> list[bytes]:
    return text.translate(_COLON_AS_END, _DIGITS).split(_END_OF_PREFIX)


def _words(text: bytes) -> Sequence[int]:
    return memoryview(text)[: len(text) - len(text) % _WORD].cast("Q")
