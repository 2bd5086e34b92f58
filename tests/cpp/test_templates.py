"""The choice among specializations, as `index show` reports it and as a compiler makes it."""

import subprocess

import pytest

from agent_tools.cpu_model.compiler import find_compiler

LIBRARY = """namespace Catlass::Gemm::Tile {
template <class T> struct Box { using Inner = T; };
struct Base {};
struct Heir : Base {};
template <class T> using Boxed = Box<T>;
template <class T> struct IsBox : std::false_type {};
template <class T> struct IsBox<Box<T>> : std::true_type {};
template <int N> struct Count {};
template <class... Ts> struct List {};
template <class T> struct Endless : Endless<Box<T>> {};
template <class A, class B = A, class = void> struct Same { HERE };
template <class T> struct Same<Box<T>, Box<T>> { HERE };
template <> struct Same<Box<char>, Box<char>> { HERE };
template <class T> struct Same<T*, int> { HERE };
template <class T> struct Same<Count<16>, T> { HERE };
template <class... Ts> struct Same<List<int, Ts...>, int> { HERE };
template <class T> struct Same<T, Base, std::enable_if_t<std::is_base_of_v<Base, T>>> { HERE };
template <class T> struct Same<T, long, std::enable_if_t<IsBox<T>::value || std::is_same<T, int>::value>> { HERE };
}
""".replace("HERE", "static constexpr int line = __LINE__;")
ARGUMENTS = [
    "Box<int>, Box<float>",
    "Box<int>, Box<int>",
    "Box<int>",
    "Boxed<char>, Box<Box<char>::Inner>",
    "float*, int",
    "float, int",
    "Count<0x10U>, int",
    "Count<8>, int",
    "List<int, char, char>, int",
    "List<int>, int",
    "List<>, int",
    "Heir, Base",
    "Box<int>, Base",
    "Box<int>, long",
    "int, long",
    "Heir, long",
]


def credited(checkout, arguments, library=LIBRARY):
    """For each list of arguments, the line of the declaration of `Same` that its example is said to use."""
    files = {"include/catlass/gemm/tile/same.hpp": library}
    for number, given in enumerate(arguments):
        files[f"examples/{number:02}_case/CMakeLists.txt"] = ""
        files[f"examples/{number:02}_case/main.cpp"] = (
            f"using namespace Catlass::Gemm::Tile;\nusing Chosen = Same<{given}>;\n"
        )
    checkout.commit(files)
    symbols = checkout.json("index", "show", "Same", "--full")["symbols"]
    lines = {example: symbol["line"] for symbol in symbols for example in symbol["examples"]}
    return [lines[example] for example in sorted(lines)]


def test_the_index_credits_the_specialization_that_the_compiler_takes(checkout, tmp_path):
    lines = credited(checkout, ARGUMENTS)
    assert len(set(lines)) == 8
    claims = [f"static_assert(Same<{given}>::line == {line});" for given, line in zip(ARGUMENTS, lines, strict=True)]
    program = "\n".join(["#include <type_traits>\n#line 1", LIBRARY, "using namespace Catlass::Gemm::Tile;", *claims])
    command = [*find_compiler().command, "-std=c++17", "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=program.encode(), check=True)


@pytest.mark.parametrize("given", ["Count<SIZE + 1>, int", "Box<decltype(a)>, Box<decltype(b)>", "Endless<int>, Base"])
def test_what_text_cannot_tell_is_credited_to_no_specialization(checkout, given):
    assert credited(checkout, [given]) == [11]


def test_aliases_that_double_at_each_step_or_run_in_a_circle_stay_cheap(checkout):
    steps = "".join(f"template <class T> using D{n + 1} = List<D{n}<T>, D{n}<T>>;\n" for n in range(200))
    more = f"namespace Catlass::Gemm::Tile {{\ntemplate <class T> using D0 = T;\n{steps}using A = B;\nusing B = A;\n}}"
    assert credited(checkout, ["D25<int>, char", "D200<int>, char", "A, char"], LIBRARY + more) == [11] * 3
