"""Whether source may load or store through a pointer into GM or UB.

The sanitizer sees such accesses only in code that the compiler has instrumented, which is slower to build
and to run. Most kernels give their pointers straight to SetGlobalBuffer, and are spared that.
"""

import re
from collections.abc import Iterator

MACRO = "-DASCENDSIM_INSTRUMENTED"
LINKER_FLAG = "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"

_BYTE_POINTER = r"(?:\bGM_ADDR\b|\b__gm__\s+(?:uint8_t|void)\s*\*)"
_NAMED_BYTE_POINTER = re.compile(_BYTE_POINTER + r"\s*(?:(?:const|__restrict(?:__)?)\s+)*(\w+)")
_MEMBER = re.compile(_BYTE_POINTER + r"\s*(\w[\w\s,*]*)(?:=[^;]*|\{[^;]*)?;")
_OTHER_POINTER = re.compile(r"\b(?:__gm__|__ubuf__|GetPhyAddr)\b")
_DEVICE_FUNCTION = re.compile(r"\b__(?:aicore|global|vector|cube)__\b[^;{}]*\{")


def is_instrumented(code: bytes) -> bool:
    """Whether preprocessed code was made with `MACRO`."""
    return b"__tsan_read1(" in code


def may_use_raw_pointers(code: str) -> bool:
    """`code` is the user's files, with no comments or strings."""
    code = _without_calls(code, "SetGlobalBuffer")
    if _OTHER_POINTER.search(_NAMED_BYTE_POINTER.sub(" ", code)):
        return True
    members = {name for names in _MEMBER.findall(code) for name in re.findall(r"\w+", names)}
    return any(_follows_pointer(function, members) for function in _device_functions(code))


def _closing(code: str, opening: int) -> int:
    depth = 0
    for bracket in re.compile(r"[(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "({" else -1
        if depth == 0:
            return bracket.end()
    return len(code)


def _without_calls(code: str, name: str) -> str:
    pieces, done = [], 0
    for call in re.finditer(rf"\b{name}\s*\(", code):
        pieces.append(code[done : call.start()])
        done = _closing(code, call.end() - 1)
    return "".join([*pieces, code[done:]])


def _device_functions(code: str) -> Iterator[str]:
    for heading in _DEVICE_FUNCTION.finditer(code):
        yield code[heading.start() : _closing(code, heading.end() - 1)]


def _follows_pointer(function: str, members: set[str]) -> bool:
    heading, _, body = function.partition("{")
    names = members | set(_NAMED_BYTE_POINTER.findall(function))
    if "__global__" in heading:
        names |= set(re.findall(r"\*\s*(?:\w+\s+)*(\w+)\s*[,)]", heading))
    for alias, value in re.findall(r"\bauto\b[\s*]*(\w+)\s*=\s*(\w+)", body):
        if value in names:
            names.add(alias)
    name = rf"(?:this->)?\b(?:{'|'.join(names)})\b"
    indexed = rf"{name}\s*(?:\[|->)"
    starred = rf"(?:^|[-+*/(=,;{{}}<>!&|?:]|\breturn)\s*\*[\s(]*{name}"
    cast = rf"\*\s*[)>][\s(]*{name}"
    return bool(names and re.search(f"{indexed}|{starred}|{cast}", body))
