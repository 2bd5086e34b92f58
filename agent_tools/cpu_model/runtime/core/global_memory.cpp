// Global memory: which buffers exist, and which instruction wrote each of their bytes.
#include "core.h"

namespace cpu_model {
namespace {

constexpr int MOST_WRITERS = 0xffff - FIRST_WRITER;

Buffer* buffers;
int buffer_count;
Writer* writers;
int writer_count;

int64_t distance(const Buffer& buffer, int64_t address)
{
    int64_t offset = address - int64_t(buffer.start);
    return offset < 0 ? -offset : offset < buffer.bytes ? 0 : offset - buffer.bytes + 1;
}

// The vendor's headers may pass a copy's operands as bytes. Which floats they are is how a NaN is noticed.
DType stored_type(DType told)
{
    const Work* work = running_record ? running_record->work : nullptr;
    if (told != DType::U8 || !work || work->src.space != Space::UB || uint64_t(work->src.address) >= room_in(Space::UB))
        return told;
    DType computed = DType(pipes().computed[work->src.address / BLOCK] - 1);
    return computed == DType::F32 || computed == DType::F16 ? computed : told;
}

uint16_t current_writer(DType type)
{
    const Call& call = core().call;
    auto is_it = [&](const Writer& known) {
        return known.call.origin == call.origin && known.call.site.line == call.site.line && known.type == type &&
               !strcmp(known.core, core().name);
    };
    static int last;
    if (last < writer_count && is_it(writers[last])) return FIRST_WRITER + last;
    for (last = writer_count; last > 0;)
        if (is_it(writers[--last])) return FIRST_WRITER + last;
    if (writer_count == MOST_WRITERS) return WRITTEN_BY_HOST;
    writers = static_cast<Writer*>(realloc((void*)writers, (writer_count + 1) * sizeof(Writer)));
    writers[writer_count] = {call, "", type};
    strcpy(writers[writer_count].core, core().name);
    return FIRST_WRITER + writer_count++;
}

} // namespace

static Call first_unwritten_read; // of GM
static bool read_past_the_end;

// A core's first reads of its own memory where nothing had written.
static struct {
    char core[32];
    Call call;
    Space space;
} blind_reads[1024];
static int blind_count;

void note_blind_read(Space space)
{
    constexpr int MOST_OF_A_CORE = 8;
    Pipes& self = pipes();
    if (self.blind_reads == MOST_OF_A_CORE || blind_count == sizeof blind_reads / sizeof *blind_reads) return;
    for (int i = blind_count; i--;)
        if (blind_reads[i].call.origin == running_record->origin && !strcmp(blind_reads[i].core, core().name)) return;
    ++self.blind_reads;
    blind_reads[blind_count] = {"", running_record->origin->call, space};
    strcpy(blind_reads[blind_count++].core, core().name);
}

void report_blind_reads(const char* core)
{
    if (first_unwritten_read.instruction) report("cause", first_unwritten_read, "", read_past_the_end ? "bytes past the end of a GM buffer" : "GM");
    for (int i = 0; i < blind_count; ++i)
        if (!strcmp(blind_reads[i].core, core)) report("cause", blind_reads[i].call, core, name_of(blind_reads[i].space));
}

const Writer& writer_of(uint16_t mark) { return writers[mark - FIRST_WRITER]; }

Buffer* find_buffer(int64_t address)
{
    Buffer* nearest = nullptr;
    for (Buffer* buffer = buffers; buffer < buffers + buffer_count; ++buffer) {
        int64_t away = distance(*buffer, address);
        if (away == 0) return buffer;
        if (away <= (buffer->writers ? MARGIN : 1) && (!nearest || away < distance(*nearest, address)))
            nearest = buffer;
    }
    return nearest;
}

void add_buffer(const Buffer& buffer)
{
    buffers = static_cast<Buffer*>(realloc((void*)buffers, (buffer_count + 1) * sizeof(Buffer)));
    buffers[buffer_count++] = buffer;
}

Buffers all_buffers() { return {buffers, buffers + buffer_count}; }

void remove_buffer(Buffer* buffer) { *buffer = buffers[--buffer_count]; }

uint8_t* access_global(const Ref& tensor, int64_t offset, int64_t bytes, bool write)
{
    const char* verb = write ? "writes" : "reads";
    int64_t address = tensor.address + offset, origin = tensor.origin ? tensor.origin : tensor.address;
    Buffer* buffer = find_buffer(origin);
    if (!buffer) {
        if (chip.foreign_memory && origin > 0xffff) return (uint8_t*)address;
        fault("%s GM through the address %p, which is in no device buffer", verb, (void*)origin);
    }
    int64_t first = address - int64_t(buffer->start);
    if (first < 0 || first + bytes > (write ? buffer->bytes : buffer->readable)) {
        char where[256] = "";
        if (buffer->writers)
            snprintf(where, sizeof where, ", allocated at %s:%d", buffer->allocated.file, buffer->allocated.line);
        fault("%s bytes %ld..%ld of a GM buffer of %ld bytes%s", verb, first, first + bytes - 1, buffer->bytes, where);
    }
    if (buffer->writers) note_use(*buffer, first, bytes, write);
    bool unwritten = bytes && buffer->writers && buffer->writers[first + bytes - 1] == NEVER_WRITTEN;
    if (!write && unwritten && chip.count && !first_unwritten_read.instruction)
        first_unwritten_read = core().call, read_past_the_end = first + bytes > buffer->bytes;
    if (write && buffer->writers) {
        uint16_t mark = current_writer(stored_type(tensor.type));
        for (int64_t i = 0; i < bytes; ++i) buffer->writers[first + i] = mark;
    }
    return (uint8_t*)address;
}

} // namespace cpu_model

void cpu_model_take_back(void* memory)
{
    cpu_model::Buffer* buffer = cpu_model::find_buffer(int64_t(memory));
    if (buffer && buffer->start == memory && !buffer->writers) cpu_model::remove_buffer(buffer);
}

void cpu_model_lend(void* memory, size_t bytes)
{
    cpu_model_take_back(memory);
    cpu_model::add_buffer({(uint8_t*)memory, int64_t(bytes), int64_t(bytes), nullptr, {}});
}

void cpu_model_lend_padded(void* memory, size_t bytes)
{
    cpu_model_take_back(memory);
    cpu_model::add_buffer({(uint8_t*)memory, int64_t(bytes), cpu_model::with_padding(bytes), nullptr, {}});
}
