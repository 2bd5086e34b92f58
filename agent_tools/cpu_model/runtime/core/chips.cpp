// Looks things up in the table of chips.
#include "../chips.h"
#include "../runtime.h"

namespace cpu_model {
namespace {

using chips::Set, chips::set_of, chips::sizes_of;

Set column(const chips::Legal& legal, Operands operands)
{
    return operands == Operands::InRegisters ? legal.in_registers : chip.arch == 2201 ? legal.on_2201 : legal.on_3510;
}

const char* name_of_mode(int mode)
{
    static const char* const names[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                        "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
    return mode < 8 ? names[mode] : "an unknown mode";
}

// The text lasts until the next call.
const char* listed(Set members, const char* (*name)(int))
{
    static char text[400];
    int length = 0;
    for (int i = 0; i < 32; ++i)
        if (members >> i & 1) length += sprintf(text + length, "%s%s", length ? ", " : "", name(i));
    return length ? text : "none";
}

void require_member(Set types, DType type)
{
    if (!(types & set_of(type)))
        fault("takes no %s elements on architecture %d; it takes %s", name_of(type), chip.arch,
              listed(types, [](int i) { return name_of(DType(i)); }));
}

const chips::Route& route_between(Space from, Space to)
{
    for (const chips::Route& route : chips::ROUTES)
        if (route.from == from && route.to == to) return route;
    no_route(from, to);
}

} // namespace

int cube_cores(int arch) { return sizes_of(arch).cube_cores; }

int64_t capacity_on(int arch, Space space) { return sizes_of(arch).kib[int(space)] * 1024; }

pipe_t pipe_between(Space from, Space to) { return route_between(from, to).pipe; }

void require_route(Space from, Space to)
{
    int only_on = route_between(from, to).only_on;
    if (only_on && only_on != chip.arch)
        fault("the path from %s to %s exists only on architecture %d, not on %d", name_of(from), name_of(to), only_on,
              chip.arch);
    if (to == Space::GM && core().registers.atomic != Atomic::None) {
        DType type = core().registers.atomic_type;
        if (!(column(chips::ATOMIC, Operands::InUb) & set_of(type)))
            fault("is atomic on %s, which no atomic operation takes", name_of(type));
    }
}

void require_type(const chips::Legal& legal, DType type, Operands operands)
{
    require_member(column(legal, operands), type);
}

void require_type(Op op, DType type, bool with_a_scalar, Operands operands)
{
    for (const chips::Arithmetic& row : chips::ARITHMETIC)
        if (row.op == op)
            return require_member(column(row.types, operands) & ~(with_a_scalar ? row.not_with_a_scalar : 0), type);
}

void require_conversion(DType from, DType to, AscendC::RoundMode mode, Operands operands)
{
    Set modes = 0;
    for (const chips::Conversion& row : chips::CONVERSIONS)
        if (row.from & set_of(from) && row.to & set_of(to)) modes |= column(row.modes, operands);
    if (!modes) fault("cannot convert %s to %s on architecture %d", name_of(from), name_of(to), chip.arch);
    // A Reg cast looks at the mode only where it rounds.
    bool ignored = operands == Operands::InRegisters && (modes == chips::NONE || mode == AscendC::RoundMode::UNKNOWN);
    if (!ignored && !(modes & set_of(mode)))
        fault("cannot convert %s to %s with %s on architecture %d; it takes %s", name_of(from), name_of(to),
              name_of_mode(int(mode)), chip.arch, listed(modes, name_of_mode));
}

void require_product(DType result, DType a, DType b, bool scaled)
{
    for (const chips::Product& row : chips::PRODUCTS) {
        bool takes_both = row.operands & set_of(a) && row.operands & set_of(b) && (a == b || row.mixes);
        if (!takes_both || row.result != result || row.scaled != scaled) continue;
        if (!row.only_on || row.only_on == chip.arch) return;
        fault("Mmad on %s exists only on architecture %d, not on %d", name_of(a), row.only_on, chip.arch);
    }
    fault("cannot multiply %s by %s into %s", name_of(a), name_of(b), name_of(result));
}

} // namespace cpu_model
