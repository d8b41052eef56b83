"""Source as a list of tokens that can be edited in place."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ascendsim.toolchain.errors import BuildError
from ascendsim.toolchain.rewrite.preprocessed import Preprocessed

_TOKEN = re.compile(
    r"""
      (?P<directive> \n[ ]*\#.* )
    | (?:u8|[uUL])? R"(?P<fence>[^(\s]*)\( (?s:.*?) \)(?P=fence)"
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \.?\d (?:[eEpP][-+]|'\w|[\w.])*
    | [\w$\\\x80-\xff]+
    | <<< | :: | -> | \.\.\. | << | <= | \S
    """,
    re.VERBOSE | re.ASCII,
)
_AFTER_A_TEMPLATE = ("(", "{", "::", ">", ",", ")", "...", ".", "*", "/", "+", "&")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def is_word(token: str) -> bool:
    """Whether it is an identifier or a keyword."""
    return token.isidentifier() or token.startswith("\\") or token[:1] >= "\x80"


class Tokens:
    """`>` is always a token of its own, because it may close a template's arguments."""

    def __init__(self, source: Preprocessed, spans: list[tuple[int, int]]) -> None:
        self._source = source
        self._matches = [
            match
            for start, end in spans
            for match in _TOKEN.finditer(source.text, start, end)
            if not match["directive"]
        ]
        self._words = [match[0] for match in self._matches]
        self._partners = self._pair_brackets()
        self._replaced: dict[int, str] = {}
        self._before: dict[int, str] = {}
        self._after: dict[int, str] = {}

    def _pair_brackets(self) -> dict[int, int]:
        partners: dict[int, int] = {}
        unclosed: list[int] = []
        for index, word in enumerate(self._words):
            if word in _CLOSERS:
                unclosed.append(index)
            elif unclosed and word == _CLOSERS[self._words[unclosed[-1]]]:
                opener = unclosed.pop()
                partners[opener], partners[index] = index, opener
        return partners

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, index: int) -> str:
        """The token as it was read; beyond either end, an empty one."""
        return self._words[index] if 0 <= index < len(self._words) else ""

    def find(self, *words: str) -> list[int]:
        return [index for index, word in enumerate(self._words) if word in words]

    def partner(self, index: int) -> int:
        """The other end of a bracket. Any other token, or a bracket without a partner, is its own."""
        return self._partners.get(index, index)

    def forwards(self, start: int, end: int | None = None) -> Iterator[int]:
        """The tokens from `start` on, stepping from an opening bracket to what follows its partner."""
        while start < (len(self) if end is None else end):
            yield start
            start = max(start, self.partner(start)) + 1

    def backwards(self, start: int) -> Iterator[int]:
        while start >= 0:
            yield start
            start = min(start, self.partner(start)) - 1

    def opening_angle(self, closing: int) -> int:
        """The `<` of the template arguments that end at `closing`."""
        depth = 0
        for index in self.backwards(closing):
            depth += (self[index] == ">") - (self[index] == "<")
            if depth == 0:
                return index
        raise self.error(closing, "this '>' closes nothing")

    def split(self, start: int, end: int, *, of_values: bool = False) -> list[range]:
        """The items of a list with commas between them. Commas in template arguments do not count."""
        commas: list[int] = []
        angles: list[int] = []
        for index in self.forwards(start, end):
            if self[index] == ",":
                commas.append(index)
            elif self[index] == "<":
                angles.append(index)
            # Among values, `a < b, c > d` is two comparisons: no operand follows a template's arguments.
            elif self[index] == ">" and angles and (not of_values or self[index + 1] in _AFTER_A_TEMPLATE):
                opened = angles.pop()
                commas = [comma for comma in commas if comma < opened]
        edges = [start - 1, *commas, end]
        return [range(left + 1, right) for left, right in pairwise(edges) if right > left + 1]

    def text(self, indices: range) -> str:
        """These tokens on one line, with their replacements."""
        pieces: list[str] = []
        for index in indices:
            if pieces and self._matches[index - 1].end() < self._matches[index].start():
                pieces.append(" ")
            pieces.append(self._replaced.get(index, self[index]))
        return re.sub(" +", " ", "".join(pieces)).strip(" ")

    def replace(self, index: int, text: str) -> None:
        self._replaced[index] = text

    def erase(self, indices: range) -> None:
        for index in indices:
            self._replaced[index] = "\n" * self[index].count("\n") or " "
            self._before.pop(index, None)
            self._after.pop(index, None)

    def insert_before(self, index: int, text: str) -> None:
        self._before[index] = text + self._before.get(index, "")

    def insert_after(self, index: int, text: str) -> None:
        self._after[index] = self._after.get(index, "") + text

    def follows_pragma(self, index: int) -> bool:
        return "pragma" in self._source.text[self._matches[index - 1].end() : self._matches[index].start()]

    def location(self, index: int) -> str:
        return self._source.location(self._matches[index].start())

    def error(self, index: int, message: str) -> BuildError:
        return BuildError(f"{self.location(index)}: error: {message}\n")

    def edited(self) -> bytes:
        pieces: list[str] = []
        done = 1
        for index in sorted(self._replaced.keys() | self._before.keys() | self._after.keys()):
            match = self._matches[index]
            pieces += (
                self._source.text[done : match.start()],
                self._before.get(index, ""),
                self._replaced.get(index, match[0]),
                self._after.get(index, ""),
            )
            done = match.end()
        return "".join([*pieces, self._source.text[done:]]).encode("latin-1")
