"""What an example builds, as its CMake files say. Nothing is compiled."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_tools.project.checkout import Checkout
from agent_tools.project.cmake.syntax import parse
from agent_tools.project.examples import find_example, find_examples
from agent_tools.workspace.tree import Tree

KERNEL = "__global__ void Kernel() {}\n"
DEMO = "add_executable(demo main.asc)\n"
SAMPLE = """cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "One of dav-2201, dav-3510")
find_package(ASC REQUIRED)
project(sample LANGUAGES ASC CXX)
if(NOT CASE MATCHES "^[1-2]$")
    message(FATAL_ERROR "CASE must be 1 or 2, not '${CASE}'")
endif()
add_executable(demo main.asc)
target_compile_options(demo PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES} -DCASE=${CASE}>)
"""


def project(files):
    return Checkout(Tree(Path("/nowhere/project"), {path: text.encode() for path, text in files.items()}))


def program(cmake, files=(), **given):
    example = find_example(project({"CMakeLists.txt": cmake, "main.asc": KERNEL, **dict(files)}), ".", None, given)
    return example.executables[0].program


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("ON OR ON AND OFF", False),
        ("ON OR (ON AND OFF)", True),
        ("NOT (OFF OR UNSET) AND THREE", True),
        ('"THREE" STREQUAL "3"', False),
        ("THREE EQUAL 3.0", True),
        ("THREE LESS 10", True),
        ("THREE STRLESS 10", False),
        ("1.10 VERSION_GREATER 1.9", True),
        ("THREE IN_LIST DIGITS", True),
        ("UNSET EQUAL 0", False),
        ("DEFINED ENV{ASCEND_HOME_PATH} AND NOT DEFINED ENV{DEBUG}", True),
        ("EXISTS ${CMAKE_SOURCE_DIR}/main.asc AND NOT EXISTS ${CMAKE_SOURCE_DIR}/other.asc", True),
        ("TARGET demo", True),
        ('THREE MATCHES "["', False),
    ],
)
def test_conditions_hold_as_in_cmake(condition, holds):
    cmake = f"{DEMO}set(THREE 3)\nset(DIGITS 1 3)\nif({condition})\nadd_definitions(-DYES)\nendif()"
    assert program(cmake).defines == (("YES",) if holds else ())


@pytest.mark.parametrize(
    ("commands", "value"),
    [
        ('math(EXPR V "(7 + 2) / 2 - 1")', "3"),
        ("set(L a b c)\nlist(REMOVE_ITEM L b)\nlist(JOIN L _ V)", "a_c"),
        ('string(REGEX REPLACE "dav-([0-9]+)" "v\\\\1" V dav-2201)', "v2201"),
        ("get_filename_component(V ${CMAKE_CURRENT_SOURCE_DIR} NAME)", "project"),
        ("foreach(I RANGE 2 6 2)\nif(I EQUAL 6)\nbreak()\nendif()\nstring(APPEND V ${I})\nendforeach()", "24"),
        ("set(V outer)\nfunction(f)\nset(V inner)\nendfunction()\nf()", "outer"),
        ("function(f OUT)\nset(${OUT} inner PARENT_SCOPE)\nendfunction()\nf(V)", "inner"),
        ("macro(m)\nset(V inner)\nendmacro()\nm()", "inner"),
        (
            'function(f)\ncmake_parse_arguments(A "" N "" N 5 6)\nset(V ${A_N} PARENT_SCOPE)\nendfunction()\nf()',
            "5",
        ),
        ("set(N_1 deep)\nset(I 1)\nset(V ${N_${I}})", "deep"),
        ("include(cmake/more.cmake)", "included"),
    ],
)
def test_values_come_out_as_in_cmake(commands, value):
    cmake = f"{commands}\n{DEMO}target_compile_definitions(demo PRIVATE V=${{V}})"
    assert program(cmake, {"cmake/more.cmake": "set(V included)"}).defines == (f"V={value}",)


def test_a_program_takes_sources_and_settings_from_the_libraries_that_it_links():
    files = {
        "CMakeLists.txt": "project(p)\nadd_compile_definitions(TOP)\nadd_subdirectory(lib)\nadd_subdirectory(app)",
        "lib/CMakeLists.txt": "add_library(k kernel.asc k.h)\nadd_library(p::k ALIAS k)\n"
        "target_include_directories(k PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $ENV{ASCEND_HOME_PATH})",
        "lib/kernel.asc": KERNEL,
        "app/CMakeLists.txt": "add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE p::k m)",
        "app/main.cpp": "int main() {}",
    }
    built = find_example(project(files), "app").executables[0].program
    assert (built.sources, built.include_dirs, built.defines) == (
        ("app/main.cpp", "lib/kernel.asc"),
        ("lib",),
        ("TOP",),
    )


def test_a_project_that_calls_the_device_compiler_itself_is_read_from_that_line():
    cmake = """function(my_add_executable NAME)
        cmake_parse_arguments(ARG "" "" "SOURCES;COMPILE_DEFINITIONS" ${ARGN})
        add_custom_command(OUTPUT ${NAME}.bin
            COMMAND bisheng -xcce --cce-aicore-arch=dav-c310-vec -D${ARG_COMPILE_DEFINITIONS} ${ARG_SOURCES})
        add_custom_target(${NAME} DEPENDS ${NAME}.bin)
    endfunction()
    my_add_executable(demo SOURCES main.asc COMPILE_DEFINITIONS FAST)"""
    built = program(cmake)
    assert (built.sources, built.defines, built.arch, built.kernel_type) == (("main.asc",), ("FAST",), "3510", "vec")


def test_options_reach_cmake_and_those_that_it_does_not_read_reach_the_compiler():
    built = program(SAMPLE, CASE="2", TILE="64")
    assert (built.arch, built.defines) == ("3510", ("CASE=2", "TILE=64"))
    assert program(SAMPLE, CASE="1", CMAKE_ASC_ARCHITECTURES="dav-2201").arch == "2201"


@pytest.mark.parametrize(
    ("files", "verdict", "named"),
    [
        ({"CMakeLists.txt": SAMPLE}, "needs-input", "CASE must be 1 or 2"),
        ({"CMakeLists.txt": "vendor_program(demo main.asc)"}, "not-modelled", "vendor_program"),
        ({"CMakeLists.txt": "add_library(demo main.asc)"}, "not-modelled", "the library demo"),
        ({"CMakeLists.txt": "add_executable(demo ${CMAKE_BINARY_DIR}/made.asc)"}, "not-modelled", "made.asc"),
        ({"CMakeLists.txt": f"{DEMO}add_compile_options(--npu-arch=dav-2002)"}, "not-modelled", "dav-2002"),
        ({"CMakeLists.txt": "function(f)\nf()\nf()\nendfunction()\nf()"}, "not-modelled", "does not end"),
        ({"CMakeLists.txt": "", "op_kernel/add.cpp": KERNEL}, "not-modelled", "aclnn"),
    ],
)
def test_what_stands_in_the_way_is_named_and_is_no_failure(checkout, files, verdict, named):
    checkout.commit({f"kernels/mine/{path}": text for path, text in {"main.asc": KERNEL, **files}.items()})
    (result,) = checkout.json("run", "mine")["results"]
    assert (result["verdict"], named in result["detail"]) == (verdict, True), result["detail"]


def test_examples_are_found_at_any_depth_but_not_in_others_code_or_in_builds(checkout):
    sample = {"CMakeLists.txt": f"project(s)\n{DEMO}", "main.asc": KERNEL}
    folders = ["a/10_late", "a/9_early", "a/add", "b/add", "third_party/x/add", "build/add"]
    checkout.write({f"{folder}/{path}": text for folder in folders for path, text in sample.items()})
    checkout.write({"build/CMakeCache.txt": "", "tool/CMakeLists.txt": "add_executable(t t.cpp)", "tool/t.cpp": ""})
    found = find_examples(Checkout(Tree(checkout.root)))
    assert [example.name for example in found] == ["9_early", "10_late", "a/add", "b/add"]
    assert "name one of a/add, b/add" in checkout.run("run", "add").err


def test_a_project_is_not_added_by_a_longer_word_that_holds_its_name(checkout):
    checkout.write({"a/CMakeLists.txt": "# Technologies\nproject(a)", "a/log/CMakeLists.txt": f"project(s)\n{DEMO}"})
    assert Checkout(Tree(checkout.root)).top("a/log") == "a/log"


WORDS = ["if(", "else()", "endif()", "foreach(", "endforeach()", "function(", "endfunction()", "set(", "list(", "file("]
WORDS += ["math(", "string(", "include(", "add_executable(", "x_add_executable(", "option(", "add_subdirectory(", ")"]
WORDS += ["(", '"', "${", "}", "$<", ">", "a", "RANGE", "CACHE", "GLOB", "EXPR", "PARENT_SCOPE", "..", "main.asc", "\n"]


@given(st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join))
def test_any_text_is_read_without_a_crash_and_spans_lead_to_their_words(text):
    find_examples(project({"CMakeLists.txt": text, "main.asc": KERNEL}))
    for command in parse(text.encode()):
        assert [text[slice(*span)] for span in command.spans] == command.words


@pytest.mark.parametrize(
    ("command", "defines"),
    [
        ('set(CMAKE_ASC_FLAGS "${CMAKE_ASC_FLAGS} -O2 -DF=3")', {"OLD", "F=3"}),
        ('set(CMAKE_CXX_FLAGS "-DF=3")', {"OLD"}),
        (
            'set_source_files_properties(main.asc PROPERTIES LANGUAGE ASC COMPILE_DEFINITIONS "F=3;G")',
            {"OLD", "F=3", "G"},
        ),
        ("set_source_files_properties(other.asc PROPERTIES COMPILE_DEFINITIONS F=3)", {"OLD"}),
        ("set_target_properties(demo PROPERTIES COMPILE_DEFINITIONS F=3)", {"F=3"}),
        ('set_target_properties(demo PROPERTIES COMPILE_FLAGS "-DF=3 -DG")', {"OLD", "F=3", "G"}),
        ("set_property(TARGET demo APPEND PROPERTY COMPILE_DEFINITIONS F=3 G)", {"OLD", "F=3", "G"}),
        ("set_property(SOURCE main.asc PROPERTY COMPILE_OPTIONS -DF=3)", {"OLD", "F=3"}),
        ("set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS F=3)", {"OLD", "F=3"}),
        ("set_property(GLOBAL PROPERTY COMPILE_DEFINITIONS F=3)", {"OLD"}),
    ],
)
def test_flags_and_properties_reach_the_compiler(command, defines):
    assert set(program(f"{DEMO}target_compile_definitions(demo PRIVATE OLD)\n{command}\n").defines) == defines


def test_configure_file_fills_in_variables_and_definitions():
    template = "#define A @A@ ${A}\n#cmakedefine A 1\n#cmakedefine B 1\n#cmakedefine01 B\n"
    cmake = (
        f"{DEMO}configure_file(in.txt all.h)\nconfigure_file(in.txt only.h @ONLY)\nconfigure_file(in.txt /etc/a.h)\n"
    )
    files = {"CMakeLists.txt": cmake, "main.asc": KERNEL, "in.txt": template}
    rest = b"#define A 1\n/* #undef B */\n#define B 0\n"
    assert find_example(project(files), ".", None, {"A": "7"}).configured == {
        "build/all.h": b"#define A 7 7\n" + rest,
        "build/only.h": b"#define A 7 ${A}\n" + rest,
    }


@pytest.mark.parametrize(
    ("commands", "value"),
    [
        ('math(EXPR X "(1 << 4 | 0x3) & 0x17")', "19"),
        ('math(EXPR X "-7 / 2 * 10 + -7 % 2")', "-31"),
        ('set(X 0)\nwhile(X LESS 3)\nmath(EXPR X "${X} + 1")\nendwhile()', "3"),
        ('set(X "$<IF:$<EQUAL:1,2>,a,b>")', "b"),
        ("string(SUBSTRING abcd 1 2 X)", "bc"),
        ("string(LENGTH abc X)", "3"),
        ('if("ab12" MATCHES "b([0-9]+)")\nset(X ${CMAKE_MATCH_1})\nendif()', "12"),
        ("set(L a b)\nlist(INSERT L 1 c)\nlist(REVERSE L)\nlist(TRANSFORM L PREPEND p)\nlist(JOIN L _ X)", "pb_pc_pa"),
        ("set(X 1)\nset(Y 1)\nunset(Y)\nif(DEFINED Y)\nset(X 2)\nendif()", "1"),
    ],
)
def test_a_value_is_worked_out_as_cmake_does(commands, value):
    assert program(f"{DEMO}{commands}\ntarget_compile_definitions(demo PRIVATE F=${{X}})\n").defines == (f"F={value}",)
