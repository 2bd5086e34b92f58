import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.reader import read_source
from agent_tools.cpp.templates.aliases import Aliases, template_bindings
from agent_tools.cpp.type_names import parse_type

HEADER = """\
// 头文件
#include "lib/base.hpp"

namespace Lib::Tile {

/// Moves a tile.
template <class Arch, class Type, int DEPTH = (4 > 2), class Enable = void>
struct Move {
    static_assert(DEPENDENT_FALSE<Arch>, "no } here");
};

#if defined(CATLASS_ARCH) && CATLASS_ARCH == 2201
#include "lib/old.hpp"
template <class Element>
struct Move<Arch::AtlasA2, Pair<Element, layout::zN>> : public Base<Element, 2>, Other {
    using Layout = typename Pair<Element, layout::zN>::Layout;
    static constexpr uint32_t STAGES = 2;  // two buffers

    template <>
    CATLASS_DEVICE void operator()<AscendC::AIC>(__gm__ Element* source, Shape const& shape = {})
    {
        if ASCEND_IS_AIV {
            using Inner = Element;
        }
    }

private:
    int hidden;
};
#else
template <>
struct Move<Arch::Ascend950, void> {};
#endif

enum class Mode { FAST = 1, SLOW };

template <class T, TLA_REQUIRES(is_small<T>::value)>
CATLASS_HOST_DEVICE constexpr T Twice(T value) { return 2 * value; }

} // namespace Lib::Tile
"""


def outline(source):
    return [(found.kind, found.scope, found.label, found.line, found.archs) for found in source.walk()]


def test_templates_and_specializations_are_read_with_their_parts():
    source = read_source(HEADER.encode())
    primary, old, new, mode, twice = source.declarations
    assert not source.broken
    assert (primary.qualified_name, primary.comment) == ("Lib::Tile::Move", "Moves a tile.")
    assert [(item.name, item.default) for item in primary.parameters] == [
        ("Arch", None),
        ("Type", None),
        ("DEPTH", "(4 > 2)"),
        ("Enable", "void"),
    ]
    assert [argument.text for argument in old.arguments] == ["Arch::AtlasA2", "Pair<Element, layout::zN>"]
    assert [base.text for base in old.bases] == ["Base<Element, 2>", "Other"]
    assert (old.member("STAGES").value.text, old.member("STAGES").comment) == ("2", "two buffers")
    assert old.member("hidden").access == "private"
    assert new.parameters == ()
    assert [member.name for member in mode.members] == ["FAST", "SLOW"]
    assert twice.type == "CATLASS_HOST_DEVICE constexpr T"


def test_vendor_syntax_parses_and_stays_in_the_text():
    call = read_source(HEADER.encode()).declarations[1].member("operator()")
    assert call.label == "operator()<AscendC::AIC>"
    assert [(item.type, item.default) for item in call.inputs] == [("__gm__ Element*", None), ("Shape const&", "{}")]
    assert [local.name for local in call.members] == ["Inner"]


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_ranges_count_the_bytes_as_saved(saved):
    source = read_source(saved(HEADER))
    assert outline(source) == outline(read_source(HEADER.encode()))
    for found in source.walk():
        assert source.text(found.name_span) == found.name
        for piece in (*(found.arguments or ()), *found.bases, *filter(None, [found.value])):
            assert source.text(piece.span) == piece.text
    assert source.text(source.includes[1].span).strip() == '#include "lib/old.hpp"'
    assert source.text(source.declarations[2].span).split() == [
        "template",
        "<>",
        "struct",
        "Move<Arch::Ascend950,",
        "void>",
        "{};",
    ]


@pytest.mark.parametrize(
    ("condition", "taken", "otherwise"),
    [
        ("defined(CATLASS_ARCH) && CATLASS_ARCH == 2201", ("2201",), ("3510",)),
        ("!defined(__NPU_ARCH__) || __NPU_ARCH__==3510", ("3510",), ("2201",)),
        ("__NPU_ARCH__ >= 3000 && defined OTHER", ("3510",), ("2201", "3510")),
        ("__NPU_ARCH__ == 2002", (), ("2201", "3510")),
        ("defined(__DAV_CUBE__)", ("2201", "3510"), ("2201", "3510")),
        ("0", (), ("2201", "3510")),
    ],
)
def test_a_guard_gives_each_branch_its_architectures(condition, taken, otherwise):
    source = read_source(f'#if {condition} // why\nstruct A {{}};\n#else\n#include "b.h"\n#endif\n'.encode())
    assert (source.declarations[0].archs, source.includes[0].archs) == (taken, otherwise)


@pytest.mark.parametrize(
    "broken",
    [
        "struct Bad {\n    void f() { if (x) {\n};",
        "struct Bad {\n    void f() { }}\n    int y;\n};",
        "template <class T\nstruct Bad<T, {\n    using X = ;\n};",
        "struct Bad {\n    void f(int a, ((( ;\n};",
        "<<<<<<< HEAD\nstruct Bad { int a; };\n=======\nstruct Bad { int b; };\n>>>>>>> theirs",
        'struct Bad {\n    const char* s = "open;\n};',
    ],
)
@pytest.mark.parametrize("bodies", [True, False])
def test_a_broken_declaration_costs_only_itself(broken, bodies):
    after = "template <class T>\nstruct After<T*> {\n    using B = T;\n};"
    text = f"namespace N {{\n\nstruct Before {{ int a; }};\n\n{broken}\n\n{after}\n\n}}\n"
    source = read_source(text.encode(), bodies=bodies)
    found = {found.qualified_name: [member.name for member in found.members] for found in source.declarations}
    assert source.broken
    assert (found["N::Before"], found["N::After"]) == (["a"], ["B"])


def test_template_heads_and_arguments_written_as_macros_are_expanded():
    text = b"#define HEAD template <class A, \\\n bool B>\n#define ARGS A, B\nHEAD class K<ARGS, void> {};\n"
    kernel = read_source(text).declarations[0]
    assert ([item.name for item in kernel.parameters], kernel.label) == (["A", "B"], "K<A, B, void>")


EXAMPLE = b"""
constexpr int DEPTH = 3;
using Element = half;
template <class Layout, bool WIDE = false>
void Run() {
    using Shape = std::conditional_t<std::is_same_v<Layout, layout::zN>, Tile<1>, Tile<DEPTH>>;
    if (m > n) {
        using Order = Swizzle<DEPTH, 0>;
        using Kernel = typename Gemm::Matmul<Element, Order>;
    } else {
        using Order = Swizzle<DEPTH, 1>;
        using Kernel = Gemm::Matmul<Element, Order>;
    }
    const char* name = "a, (b";
    Launch<Element><<<cores, nullptr, stream>>>(a < b, Pair<int, int>{1, 2}, "x, y");
}
int main() { Run<layout::zN>(); Run<layout::RowMajor, true>(); }
"""


def test_aliases_expand_in_the_block_that_declares_them():
    source = read_source(EXAMPLE)
    aliases = Aliases(source.declarations)
    assert [aliases.value_of(found) for found in source.walk() if found.name == "Kernel"] == [
        "Gemm::Matmul<half, Swizzle<3, 0>>",
        "Gemm::Matmul<half, Swizzle<3, 1>>",
    ]
    assert aliases.lookup("Order", EXAMPLE.index(b"Launch")) is None
    assert template_bindings(source, aliases, source.declarations[2]) == [
        {"Layout": "layout::zN", "WIDE": "false"},
        {"Layout": "layout::RowMajor", "WIDE": "true"},
    ]


def test_a_launch_is_split_into_its_three_lists_and_literals_keep_their_text():
    source = read_source(EXAMPLE)
    (launch,) = find_calls(source, "Launch")
    assert [[piece.text for piece in pieces] for pieces in launch[1:4]] == [
        ["Element"],
        ["cores", "nullptr", "stream"],
        ["a < b", "Pair<int, int>{1, 2}", '"x, y"'],
    ]
    assert source.declarations[2].member("name").value.text == '"a, (b"'


def test_aliases_that_double_at_each_step_or_nest_deeply_stay_cheap():
    doubling = "using T0 = int;\n" + "".join(f"using T{n + 1} = P<T{n}, T{n}>;\n" for n in range(200))
    source = read_source(doubling.encode())
    assert len(Aliases(source.declarations).expand("T200", len(doubling))) <= 20_000
    assert read_source(b"namespace a {" * 3000 + b"}" * 3000).declarations == ()


types = st.recursive(
    st.sampled_from(["half", "layout::zN", "128", "(2 > 1)"]),
    lambda inner: st.lists(inner, max_size=3).map(lambda arguments: f"A::B<{', '.join(arguments)}>"),
)


@given(types)
def test_a_parsed_type_prints_as_it_was_written(text):
    assert str(parse_type(text)) == text


@given(
    st.integers(0, len(HEADER)), st.integers(0, 40), st.binary(max_size=6) | st.sampled_from([b"{", b"}", b"<", b"/*"])
)
def test_any_damage_is_read_without_an_error_and_within_the_file(start, length, junk):
    data = HEADER.encode()[:start] + junk + HEADER.encode()[start + length :]
    source = read_source(data)
    assert len(source.code) == len(data)
    assert all(0 <= found.span.start <= found.span.end <= len(data) for found in source.walk())
