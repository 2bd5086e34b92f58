// What the host may ask about the chip.
#pragma once

#include <array>  // as the toolkit's header brings it, and tiling code relies on that

#include "../../cpu_model/harness.h"
#include "../../cpu_model/sizes.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, UB, FB, BT };

class PlatformAscendC {
public:
    uint32_t GetCoreNumAic() const
    {
        using namespace cpu_model;
        return cores_on_offer ? cores_on_offer(__NPU_ARCH__) : chips::sizes_of(__NPU_ARCH__).cube_cores;
    }
    uint32_t GetCoreNumAiv() const { return 2 * GetCoreNumAic(); }
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }

    void GetCoreMemSize(CoreMemType type, uint64_t& bytes) const
    {
        using cpu_model::Space;
        constexpr Space spaces[] = {Space::L0A, Space::L0B, Space::L0C, Space::L1, Space::UB, Space::FB, Space::BT};
        bytes = cpu_model::capacity_on(__NPU_ARCH__, spaces[int(type)]);
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr)
    {
        static PlatformAscendC platform;
        return &platform;
    }
};

} // namespace platform_ascendc
