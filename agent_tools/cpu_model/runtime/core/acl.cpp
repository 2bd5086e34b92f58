// ACL's memory calls. Copying a result to the host is where NaN and missing output are noticed.
#include <limits.h>
#include <sys/mman.h>

#include "acl/acl.h"
#include "core.h"

namespace cpu_model {
namespace {

// What the host sees of bytes that nobody wrote: large and finite in every float type. NaN would not do,
// because a comparison of the form `difference > tolerance` accepts it.
constexpr int UNWRITTEN = 0x7b;
constexpr int64_t LARGEST_KEPT_RESULT = 32 << 20;

// What a new buffer holds: NaN as half, bfloat16 and float, and rare enough to tell when a plain pointer wrote over it.
constexpr uint8_t FRESH[] = {0xa5, 0x7f};

// A run with wrong numbers is repeated with one of these, to tell the cause.
bool is_tried(const char* variant)
{
    const char* chosen = getenv("CPU_MODEL_TRY");
    return chosen && !strcmp(chosen, variant);
}

struct alignas(16) HostBuffer {
    HostBuffer* next;
    size_t bytes;
};
HostBuffer* host_buffers;

bool is_pinned(const void* memory)
{
    for (const HostBuffer* buffer = host_buffers; buffer; buffer = buffer->next)
        if (uint64_t(memory) - uint64_t(buffer + 1) < buffer->bytes) return true;
    return false;
}

int64_t mapped_bytes(int64_t readable) { return round_up(readable, 1 << 16) + 2 * MARGIN; }

Ref device(const void* memory) { return {Space::GM, DType::U8, int64_t(memory)}; }

uint16_t* marks_at(const void* memory)
{
    Buffer* buffer = find_buffer(int64_t(memory));
    return buffer && buffer->writers ? buffer->writers + ((uint8_t*)memory - buffer->start) : nullptr;
}

bool holds_data(int64_t bytes) { return load_observer(), !observer || observer->keeps_data(bytes); }

void host_writes(void* memory, int64_t bytes)
{
    if (find_buffer(int64_t(memory))) access_global(device(memory), 0, bytes, true);
    if (uint16_t* marks = marks_at(memory))
        for (int64_t i = 0; i < bytes; ++i) marks[i] = WRITTEN_BY_HOST;
}

bool is_fresh(const uint8_t* byte, const uint16_t* mark)
{
    int side = int64_t(byte) % 2, partner = side ? -1 : 1;
    return *mark == NEVER_WRITTEN && *byte == FRESH[side] &&
           (mark[partner] != NEVER_WRITTEN || byte[partner] == FRESH[!side]);
}

// For the map of wrong numbers: a result's bytes, who wrote each, and which instructions those writers are.
void keep_result(const void* copy, const uint16_t* marks, int64_t bytes)
{
    const char* folder = getenv("CPU_MODEL_RESULTS");
    if (!folder || bytes > LARGEST_KEPT_RESULT) return;
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/%lu.result", folder, uint64_t(copy));
    FILE* file = fopen(text, "wb");
    if (!file) return;
    fwrite(copy, 1, bytes, file), fwrite(marks, sizeof *marks, bytes, file), fclose(file);
    static bool logged[1 << 16];
    for (const uint16_t* mark = marks; mark < marks + bytes; ++mark) {
        if (*mark < FIRST_WRITER || logged[*mark]) continue;
        const Writer& writer = writer_of(*mark);
        snprintf(text, sizeof text, "%d %s", *mark, name_of(writer.type));
        report("writer", writer.call, writer.core, text);
        logged[*mark] = true;
    }
}

void inspect_result(uint8_t* copy, const uint8_t* source, const uint16_t* marks, int64_t bytes, const Site& allocated)
{
    int64_t missing = 0, first_missing = 0, nans = 0, first_nan = 0;
    bool zeros = is_tried("zeros-in-results"), hides_nan = is_tried("no-nan");
    for (int64_t at = 0, step; at < bytes; at += step) {
        step = 1;
        if (is_fresh(source + at, marks + at)) {
            if (!missing++) first_missing = at;
            copy[at] = zeros ? 0 : UNWRITTEN;
        } else if (marks[at] >= FIRST_WRITER) {
            DType type = writer_of(marks[at]).type;
            step = ceil_div(bits_of(type), 8);
            bool comparable = is_float(type) && at + step <= bytes;
            if (!comparable || !isnan(decode(type, copy + at, 0))) continue;
            if (!nans++) first_nan = at;
            if (hides_nan) memset(copy + at, UNWRITTEN, step);
        }
    }
    keep_result(copy, marks, bytes);
    if (missing < bytes) report("result", core().call, core().name, "");
    char message[1024];
    if (nans) {
        const Writer& writer = writer_of(marks[first_nan]);
        snprintf(message, sizeof message, "wrote NaN to element %ld of the result allocated at %s:%d (%ld in all)",
                 first_nan * 8 / bits_of(writer.type), allocated.file, allocated.line, nans);
        report_blind_reads(writer.core);
        report("fail", writer.call, writer.core, message);
    }
    if (missing) {
        snprintf(message, sizeof message,
                 "%ld of the %ld bytes of the result allocated at %s:%d were never written, the first at byte %ld",
                 missing, bytes, allocated.file, allocated.line, first_missing);
        report("gap", core().call, core().name, message);
    }
}

} // namespace
} // namespace cpu_model

using namespace cpu_model;

aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy, Site site)
{
    core().call = {"aclrtMalloc", site};
    int64_t readable = with_padding(bytes);
    void* region = mmap(nullptr, mapped_bytes(readable), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    uint8_t* start = static_cast<uint8_t*>(region) + MARGIN;
    uint16_t* writers = static_cast<uint16_t*>(calloc(readable, sizeof(uint16_t)));
    if (region == MAP_FAILED || !writers || mprotect(start, readable, PROT_READ | PROT_WRITE))
        fault("out of memory for a buffer of %zu bytes", bytes);
    if (!is_tried("zeros-in-gm") && holds_data(bytes))
        for (int64_t i = 0; i < readable; ++i) start[i] = FRESH[i % 2];
    add_buffer({start, int64_t(bytes), readable, writers, site});
    *memory = start;
    return ACL_SUCCESS;
}

aclError aclrtFreeAt(void* memory, Site site)
{
    core().call = {"aclrtFree", site};
    if (!memory) return ACL_SUCCESS;
    Buffer* buffer = find_buffer(int64_t(memory));
    if (!buffer || buffer->start != memory || !buffer->writers) fault("frees %p, which is no device buffer", memory);
    // The addresses stay reserved, so that a later use of them cannot land in another buffer.
    mmap(buffer->start, buffer->readable, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    free(buffer->writers);
    remove_buffer(buffer);
    return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** memory, size_t bytes)
{
    HostBuffer* buffer = static_cast<HostBuffer*>(calloc(sizeof(HostBuffer) + bytes, 1));
    if (!buffer) fault("out of memory for a host buffer of %zu bytes", bytes);
    *buffer = {host_buffers, bytes};
    host_buffers = buffer;
    *memory = buffer + 1;
    return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* memory)
{
    HostBuffer** link = &host_buffers;
    while (*link && *link + 1 != memory) link = &(*link)->next;
    HostBuffer* buffer = *link;
    if (!buffer) return ACL_ERROR_INVALID_PARAM;
    deliver_to(memory, buffer->bytes);
    *link = buffer->next;
    free(buffer);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t bytes, aclrtMemcpyKind kind, Site site)
{
    core().call = {"aclrtMemcpy", site};
    if (bytes > room) fault("copies %zu bytes to a destination of %zu", bytes, room);
    if (observer && kind == ACL_MEMCPY_DEVICE_TO_HOST) observer->copy_to_host();
    if (bytes == 0 || (kind != ACL_MEMCPY_HOST_TO_HOST && !holds_data(bytes))) return ACL_SUCCESS;
    deliver_to(src, bytes), deliver_to(dst, bytes);
    if (find_buffer(int64_t(src))) access_global(device(src), 0, bytes, false);
    if (kind == ACL_MEMCPY_HOST_TO_DEVICE) note_input(src, bytes);
    host_writes(dst, bytes);
    memmove(dst, src, bytes);
    const uint16_t* marks = marks_at(src);
    if (marks && kind == ACL_MEMCPY_DEVICE_TO_HOST)
        inspect_result(static_cast<uint8_t*>(dst), static_cast<const uint8_t*>(src), marks, bytes,
                       find_buffer(int64_t(src))->allocated);
    else if (marks && marks_at(dst)) memmove(marks_at(dst), marks, bytes * sizeof *marks);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* memory, size_t room, int32_t value, size_t bytes, Site site)
{
    core().call = {"aclrtMemset", site};
    if (bytes > room) fault("sets %zu bytes of a destination of %zu", bytes, room);
    if (find_buffer(int64_t(memory)) && !holds_data(bytes)) return ACL_SUCCESS;
    host_writes(memory, bytes);
    memset(memory, value, bytes);
    return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream, Site site)
{
    begin_on_stream(stream, {"copy", site});
    aclrtMemcpy(dst, room, src, bytes, kind, site);
    bool is_later = kind == ACL_MEMCPY_DEVICE_TO_HOST && is_pinned(dst) && holds_data(bytes);
    if (is_later) hold_back(dst, bytes, UNWRITTEN);
    end_on_stream();
    // Only pinned memory can be copied to while the host goes on.
    return kind == ACL_MEMCPY_DEVICE_TO_HOST && !is_pinned(dst) ? aclrtSynchronizeStream(stream) : ACL_SUCCESS;
}

aclError aclrtMemsetAsync(void* memory, size_t room, int32_t value, size_t bytes, aclrtStream stream, Site site)
{
    begin_on_stream(stream, {"aclrtMemsetAsync", site});
    aclrtMemset(memory, room, value, bytes, site);
    return end_on_stream(), ACL_SUCCESS;
}

const char* aclGetRecentErrMsg()
{
    static char text[sizeof(Fault) + 512];
    if (!last_fault.instruction) return nullptr;
    snprintf(text, sizeof text, "%s:%d: %s on %s: %s", last_fault.file, last_fault.line, last_fault.instruction,
             last_fault.core, last_fault.message);
    return text;
}

void cpu_model::note_wrong(const void* result, int element_bytes, const uint64_t* places, size_t count)
{
    char path[PATH_MAX];
    const char* folder = getenv("CPU_MODEL_RESULTS");
    if (!folder || !count) return;
    snprintf(path, sizeof path, "%s/%lu.wrong%d", folder, uint64_t(result), element_bytes);
    if (FILE* file = fopen(path, "wb")) fwrite(places, sizeof *places, count, file), fclose(file);
}
