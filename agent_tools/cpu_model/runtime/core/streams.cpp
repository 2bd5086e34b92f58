// What streams have been given and the host has not waited for. The model runs it at once; a device does it later.
#include "acl/acl.h"
#include "core.h"

namespace cpu_model {
namespace {

// A copy to pinned memory, which the host gets when it waits for the stream.
struct Delivery {
    uint64_t streams;
    uint8_t *to, *data;
    int64_t bytes;
    Call call;
    Delivery* next;
}* deliveries;

uint64_t bit_of(void* stream) { return uint64_t(1) << uint64_t(stream) % 64; }

uint64_t working_stream; // its bit; 0 while the host itself works
Call work_given;

bool overlaps(const Unfinished& use, int64_t first, int64_t end)
{
    return use.streams && !(use.streams & working_stream) && first < use.end && use.first < end;
}

void deliver(Delivery** link)
{
    Delivery* done = *link;
    memcpy(done->to, done->data, done->bytes);
    *link = done->next;
    free(done->data), free(done);
}

void finish(uint64_t streams)
{
    for (Buffer& buffer : all_buffers())
        for (Unfinished& use : buffer.unfinished)
            if (use.streams & streams) use.streams = 0;
    for (Delivery** link = &deliveries; *link;)
        if ((*link)->streams & streams) deliver(link);
        else link = &(*link)->next;
}

void report_unawaited(const Delivery& delivery)
{
    report("fail", delivery.call, "host",
           "the host never waits for this copy; call aclrtSynchronizeStream before it uses the result");
}

__attribute__((destructor)) void check_deliveries()
{
    if (deliveries) report_unawaited(*deliveries);
}

} // namespace

void begin_on_stream(void* stream, const Call& call) { working_stream = bit_of(stream), work_given = call; }
void end_on_stream() { working_stream = 0; }

void note_use(Buffer& buffer, int64_t first, int64_t bytes, bool write)
{
    int64_t end = first + bytes;
    // A use is kept as one span with its gaps, so of two kernels only a read of written bytes is sure to conflict.
    bool is_sure = !chip.count || (!write && bytes && buffer.writers[first] >= FIRST_WRITER);
    for (int wrote = 1; is_sure && wrote >= !write; --wrote)
        if (const Unfinished& use = buffer.unfinished[wrote]; overlaps(use, first, end))
            fault("%s the buffer allocated at %s:%d while the %s at %s:%d may still %s it; %s", write ? "writes" : "reads",
                  buffer.allocated.file, buffer.allocated.line, use.call.instruction, use.call.site.file,
                  use.call.site.line, wrote ? "write" : "read",
                  working_stream ? "that is on another stream, so wait for it with an event or aclrtSynchronizeStream"
                                 : "call aclrtSynchronizeStream on its stream first");
    if (!working_stream) return;
    Unfinished& use = buffer.unfinished[write];
    if (!use.streams) use.first = first, use.end = end;
    use = {use.streams | working_stream, lesser(use.first, first), use.end > end ? use.end : end, work_given};
}

void hold_back(void* memory, int64_t bytes, int filler)
{
    Delivery** link = &deliveries;
    while (*link) link = &(*link)->next;
    *link = static_cast<Delivery*>(malloc(sizeof(Delivery)));
    uint8_t* data = static_cast<uint8_t*>(malloc(bytes));
    if (!*link || !data) fault("out of memory");
    **link = {working_stream, static_cast<uint8_t*>(memory), data, bytes, work_given, nullptr};
    memcpy(data, memory, bytes), memset(memory, filler, bytes);
}

void deliver_to(const void* memory, int64_t bytes)
{
    for (Delivery** link = &deliveries; *link;) {
        Delivery& one = **link;
        bool is_there = one.to < static_cast<const uint8_t*>(memory) + bytes && memory < one.to + one.bytes;
        if (is_there && !(one.streams & working_stream)) report_unawaited(one);
        if (is_there) deliver(link);
        else link = &one.next;
    }
}

} // namespace cpu_model

using namespace cpu_model;

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    finish(stream == EVERY_STREAM ? ~uint64_t(0) : stream == NO_STREAM ? 0 : bit_of(stream));
    bool failed = fault_pending;
    fault_pending = false;
    return failed ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_SUCCESS;
}

// From here on, the work of the event's stream counts as this stream's too.
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    aclrtStream recorded = *static_cast<aclrtStream*>(event);
    if (recorded == NO_STREAM) return ACL_SUCCESS;
    for (Buffer& buffer : all_buffers())
        for (Unfinished& use : buffer.unfinished)
            if (use.streams & bit_of(recorded)) use.streams |= bit_of(stream);
    for (Delivery* one = deliveries; one; one = one->next)
        if (one->streams & bit_of(recorded)) one->streams |= bit_of(stream);
    return ACL_SUCCESS;
}
