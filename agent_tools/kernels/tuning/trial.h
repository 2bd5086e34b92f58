// Put in front of an example's source while it is tuned.
#include <stdio.h>
#include <stdlib.h>

namespace tuning {

// Says that the program has come to an alias, and what type that names.
template <class Type>
int reached(int knob)
{
    const char* path = getenv("CPU_MODEL_LOG");
    FILE* log = path ? fopen(path, "a") : nullptr;
    if (log) fprintf(log, "cpu-model\tknob\t\t%d\t\t\t%s\n", knob, __PRETTY_FUNCTION__), fclose(log);
    return 0;
}

[[noreturn]] inline void other_branch() { fputs("these tiles lead to another kernel\n", stderr), _Exit(1); }

// The recorder copies no large buffer to the device, so the host need not fill one.
template <class Vector>
size_t unless_large(size_t elements)
{
    const char* values = getenv("CPU_MODEL_RECORD_VALUES");
    return values && *values == '0' && elements * sizeof(typename Vector::value_type) > 1 << 20 ? 0 : elements;
}

template <class Words>
int start(int (*main)(int, Words), int count, char** words)
{
    return main(count, (Words)words);
}

inline int chosen() { return getenv("TUNING_CANDIDATE") ? atoi(getenv("TUNING_CANDIDATE")) : 0; }

} // namespace tuning
