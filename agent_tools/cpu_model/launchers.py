"""Writes what CANN's `ascendc_library` generates: for each kernel, the function behind ACLRT_LAUNCH_KERNEL."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from agent_tools.project.model import Program

_FOLDER = "generated-launchers"
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_KERNEL = re.compile(rb"\b__global__\b[^;{}#]*?\bvoid\s+(\w+)\s*\(([^(){};]*)\)\s*\{")
_PARAMETER = re.compile(rb"\s*(.*?)\s*\b(\w+)\s*", re.DOTALL)
_NUMBER = re.compile(rb"(?:(?:const|unsigned|signed|long|short|int|char|bool|float|double|size_t|u?int\d+_t)\b\s*)+")
_HEADER = b"""#pragma once
#include "acl/acl.h"
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
%s;
"""


class _Parameter(NamedTuple):
    type: bytes
    name: bytes

    @property
    def on_the_host(self) -> bytes:
        return b"%s %s" % (self.type if _NUMBER.fullmatch(self.type) else b"void*", self.name)

    @property
    def passed_on(self) -> bytes:
        """The host gives a struct by its address."""
        if b"*" in self.type or b"GM_ADDR" in self.type:
            return b"(%s)%s" % (self.type.replace(b"__kfc_workspace__", b""), self.name)
        return self.name if _NUMBER.fullmatch(self.type) else b"*(%s*)%s" % (self.type, self.name)


def with_launchers(program: Program, files: dict[str, bytes]) -> tuple[Program, dict[str, bytes]]:
    files, code = dict(files), b"".join(files.values())
    for source in program.sources:
        if "HAVE_WORKSPACE" in program.defines:
            files[source] = _with_marked_workspace(files[source], "HAVE_TILING" in program.defines)
        for name, line, parameters in _kernels(files[source]) if b"aclrtlaunch_" in code else ():
            if b"aclrtlaunch_%s" % name in code:
                head, body = _launcher(name, parameters)
                files[f"{_FOLDER}/aclrtlaunch_{name.decode()}.h"] = _HEADER % head
                files[source] += b'\n#include "acl/acl.h"\n#line %d\n%s %s\n' % (line, head, body)
                program = replace(program, include_dirs=(*dict.fromkeys([*program.include_dirs, _FOLDER]),))
    return program, files


def _blanked(data: bytes) -> bytes:
    return _COMMENT.sub(lambda comment: re.sub(rb"[^\n]", b" ", comment[0]), data)


def _kernels(data: bytes) -> Iterator[tuple[bytes, int, list[_Parameter]]]:
    for kernel in _KERNEL.finditer(_blanked(data)):
        found = (_PARAMETER.fullmatch(word) for word in kernel[2].split(b","))
        parameters = [_Parameter(b" ".join(one[1].split()), one[2]) for one in found if one and one[1]]
        yield kernel[1], data.count(b"\n", 0, kernel.start()) + 1, parameters


def _launcher(kernel: bytes, parameters: list[_Parameter]) -> tuple[bytes, bytes]:
    declared = b"".join(b", " + one.on_the_host for one in parameters)
    head = b'extern "C" uint32_t aclrtlaunch_%s(uint32_t launch_blocks, aclrtStream launch_stream%s)' % (
        kernel,
        declared,
    )
    given = b", ".join(one.passed_on for one in parameters)
    return head, b"{ %s<<<launch_blocks, nullptr, launch_stream>>>(%s); return 0; }" % (kernel, given)


def _with_marked_workspace(data: bytes, has_tiling: bool) -> bytes:
    """The macros say that the last parameter is the workspace, or the one before the tiling."""
    for kernel in reversed(list(_KERNEL.finditer(_blanked(data)))):
        starts = [kernel.start(2) + comma.end() for comma in re.finditer(rb"^|,", kernel[2])]
        if len(starts) > has_tiling and b"__kfc_workspace__" not in kernel[2]:
            at = starts[-1 - has_tiling]
            data = b"%s __kfc_workspace__ %s" % (data[:at], data[at:])
    return data
