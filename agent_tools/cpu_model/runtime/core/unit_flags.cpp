// unitFlag: one bit for each part of L0C, with which Mmad and Fixpipe take turns. Mode 2 waits for the bit, and
// mode 3 also turns it over. The manual gives a bit to 512 bytes, but kernels that move out a few rows of a fractal
// can use all of it again, so here a fractal has one.
#include "core.h"
#include "cpu_model/sync.h"

namespace cpu_model {
namespace {

UnitFlags& unit_flags()
{
    UnitFlags*& flags = pipes().unit_flags;
    return *(flags ? flags : flags = static_cast<UnitFlags*>(calloc(1, sizeof(UnitFlags))));
}

} // namespace

void Work::guard(int64_t address, int64_t bytes)
{
    int64_t end = lesser(ceil_div(address + bytes, L0C_FRACTAL), L0C_FRACTALS);
    for (int64_t at = address / L0C_FRACTAL; at >= 0 && at < end; ++at) guarded[at / 64] |= uint64_t(1) << at % 64;
}

void sync::clear_unit_flags(const Call& call)
{
    if (issue(call, CUBE)) submit_order(PIPE_FIX, [] { memset(unit_flags().set, 0, sizeof unit_flags().set); });
}

bool unit_flags_allow(const Record& record)
{
    for (int word = 0; word < 4; ++word) {
        uint64_t set = unit_flags().set[word];
        if (record.work->guarded[word] & (record.pipe == PIPE_M ? set : ~set)) return false;
    }
    return true;
}

void pass_unit_flags(const Record& record)
{
    UnitFlags& flags = unit_flags();
    Clock& known = pipes().of[record.pipe].known;
    auto guarded = [&](int at) { return record.work->guarded[at / 64] >> at % 64 & 1; };
    for (int at = 0; at < L0C_FRACTALS; ++at) {
        if (!guarded(at)) continue;
        known.join(flags.changed[at]);
        if (record.pipe == PIPE_M) continue;
        if (flags.drained < flags.cleared[at]) flags.drained = flags.cleared[at];
        if (record.work->unit_flag == 3) flags.cleared[at] = running_stamp().time;
    }
    if (record.work->unit_flag != 3) return;
    // A Fixpipe frees L0C when it has read it, which is before its own writes have landed.
    Clock told = record.pipe == PIPE_M ? released(PIPE_M) : known;
    for (int at = 0; at < L0C_FRACTALS; ++at)
        if (guarded(at)) flags.changed[at] = told, flags.set[at / 64] ^= uint64_t(1) << at % 64;
    if (record.pipe == PIPE_M) flags.setter = running_place("sets");
}

} // namespace cpu_model
