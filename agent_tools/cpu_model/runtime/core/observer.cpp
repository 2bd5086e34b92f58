#include <dlfcn.h>

#include "core.h"

namespace cpu_model {

Observer* observer;

void load_observer()
{
    const char* path = observer ? nullptr : getenv("CPU_MODEL_OBSERVER");
    if (!path) return;
    void* library = dlopen(path, RTLD_NOW);
    void* make = library ? dlsym(library, "cpu_model_observer") : nullptr;
    if (!make) unmodelled(dlerror());
    observer = reinterpret_cast<Observer* (*)(const Services&)>(make)({&chip, find_buffer, capacity});
}

} // namespace cpu_model
