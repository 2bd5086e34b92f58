"""Turns Ascend C into C++ that tree-sitter parses. Spaces replace bytes one for one, so ranges stay true."""

from __future__ import annotations

import re

from agent_tools.cpp.model import Span

_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_NOT_CODE = re.compile(
    rb"""/(?:/[^\n]*|\*(?s:.*?)\*/)
      | "(?:(?<=R")(\w*)\((?s:.*?)\)\1"|(?:[^"\\\n]|\\(?s:.))*+")
      | '(?<![0-9]')(?:[^'\\\n]|\\.){1,8}'
      | \#(?:[^\n\\/]++|\\\r?\n|/\*(?s:.*?)\*/|[\\/])*+""",
    re.X,
)
_PARENS = rb"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+\)"
# Each pattern starts with a literal, which lets the regex engine skip to it.
_VENDOR_SYNTAX = [
    re.compile(pattern)
    for pattern in (
        rb"__(?<!\w__)(?:(?:attribute|\w+_pipe|launch_bounds|mix|schedmode)__\s*%s|[a-z][a-z0-9_]*__\b)" % _PARENS,
        rb"__(?<!\w__)(?:VEC_SCOPE__|[A-Z_]+__(?:%s|(?= +[a-z_])))" % _PARENS,
        rb"\[\s*(?:host\s*,\s*)?aicore\s*\]",
        rb"\[\[[^\[\]]*\]\]",
        rb"<<<[^;]{0,1000}?>>>",
        rb"template(?:(?<=::template)|(?<=\.template)|(?<=->template))\b",
        rb"typename(?<!\wtypename)(?=\s+(?:::)?\w+\s*(?:::|<))",
    )
]
_OPERATOR_ARGUMENTS = re.compile(rb"(operator\s*\(\s*\)\s*)(<[^(){};]*>)")
_BARE_CONDITION = re.compile(rb"if ([A-Z_]+)\s")  # if ASCEND_IS_AIV {
_BRACED_DEFAULT = re.compile(rb"(=\s*)\{\}(?=\s*[,)])")
_SPECIFIER_MACRO = re.compile(rb"_(?:DEVICE|GLOBAL|INLINE|HOST|EXPORT|API|AICORE)\s+(?=[A-Za-z_~])")
_REQUIRES_MACRO = re.compile(rb"_REQUIRES(?:_T)?" + _PARENS)
_STATEMENT_MACRO = re.compile(
    rb"\n[ \t]*+([A-Z][A-Z0-9]*+_[A-Z0-9_]++(?:%s(?:;|(?=\s*\n\s*[\w}]))|(?=[ \t\r]*\n\s*[A-Za-z_])))" % _PARENS
)
_BRACE = re.compile(rb"[{}]")
_BEFORE_BODY = re.compile(rb"\)(?:\s*(?:const|noexcept|override))*\s*\{")
_NAME_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def blank(text: bytes) -> bytes:
    return text.translate(_TO_SPACES)


def code_only(data: bytes) -> tuple[bytes, list[Span]]:
    """The file without comments, directives and the insides of literals, and where the directives were."""
    directives: list[Span] = []

    def hide(match: re.Match[bytes]) -> bytes:
        text = match[0]
        if text[0] in b"\"'":
            return text[:1] + blank(text[1:-1]) + text[-1:]
        if text[0] == ord("#"):
            directives.append(Span(*match.span()))
        return blank(text)

    if data.startswith(_BYTE_ORDER_MARK):
        data = b"   " + data[3:]
    closed = data.rfind(b"*/") + 1
    data = data[:closed] + re.sub(
        rb"/\*(?<!//\*)", b"  ", data[closed:]
    )  # or each would be searched to the end of the file
    return _NOT_CODE.sub(hide, data), directives


def without_bodies(code: bytes) -> bytes:
    """Empties the bodies of functions: they are most of a header, and most of what fails to parse."""
    parts: list[bytes] = []
    position = 0
    while opening := _BEFORE_BODY.search(code, position):
        depth = 1
        for brace in _BRACE.finditer(code, opening.end()):
            depth += 1 if brace[0] == b"{" else -1
            if depth == 0:
                break
        else:
            break
        parts += code[position : opening.end()], blank(code[opening.end() : brace.start()])
        position = brace.start()
    return b"".join([*parts, code[position:]])


def plain_statements(code: bytes) -> bytes:
    """Hides address spaces, launch brackets, specifier macros and what else the grammar lacks."""
    for pattern in _VENDOR_SYNTAX:
        code = pattern.sub(lambda match: blank(match[0]), code)
    code = _OPERATOR_ARGUMENTS.sub(lambda match: match[1] + blank(match[2]), code)
    code = _BARE_CONDITION.sub(rb"if(\1)", code)
    code = _BRACED_DEFAULT.sub(rb"\g<1>00", code)
    masked = bytearray(code)
    for pattern, stand_in in ((_SPECIFIER_MACRO, b""), (_REQUIRES_MACRO, b"int")):
        for match in pattern.finditer(code):
            start = match.start()
            while start and code[start - 1] in _NAME_BYTES:
                start -= 1
            masked[start : match.end()] = stand_in + blank(code[start + len(stand_in) : match.end()])
    return bytes(masked)


def plain_cpp(code: bytes) -> bytes:
    """Also hides macros that stand as statements: outside functions, they would be taken for declarations."""
    code = plain_statements(code)
    masked = bytearray(code)
    for match in _STATEMENT_MACRO.finditer(code):
        before = match.start()
        while before and masked[before] in b" \t\r\n":
            before -= 1
        if before == 0 or masked[before] in b";{}" or masked.endswith((b"public:", b"private:"), 0, before + 1):
            masked[match.start(1) : match.end(1)] = blank(match[1])
    return bytes(masked)
