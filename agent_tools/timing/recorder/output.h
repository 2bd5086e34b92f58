// Writes facts.jsonl: one JSON object a line, which recording.py reads.
#pragma once

#include <dlfcn.h>

#include "memories.h"

namespace recorder {

inline void write_text(FILE* file, const char* name, const char* text)
{
    fprintf(file, ", \"%s\": \"", name);
    for (; *text; ++text)
        if (*text == '"' || *text == '\\' || uint8_t(*text) < ' ') fprintf(file, "\\u%04x", *text);
        else fputc(*text, file);
    fputc('"', file);
}

inline void write_origin(FILE* file, const Origin& origin)
{
    write_text(file, "instruction", origin.call.instruction), write_text(file, "path", origin.call.site.file);
    fprintf(file, ", \"line\": %d, \"polls\": %d, \"frames\": [", origin.call.site.line, origin.polls);
    int written = 0;
    for (int i = 0; i < origin.depth && !origin.call.site.line; ++i) {
        Dl_info found;
        if (!dladdr(origin.frames[i], &found)) continue;
        fprintf(file, "%s{\"offset\": %ld", written++ ? ", " : "",
                (const char*)origin.frames[i] - (const char*)found.dli_fbase);
        write_text(file, "module", found.dli_fname), fputc('}', file);
    }
    fputc(']', file);
}

inline void write_form(FILE* file, const Form& form)
{
    const Key& key = form.key;
    fprintf(file, "{\"is\": \"form\", \"act\": %d, \"pipe\": %d, \"channel\": %d, \"mode\": %d, \"traits\": %d",
            key.act, key.pipe, key.channel, key.mode, key.traits);
    write_origin(file, *key.origin);
    fprintf(file, ", \"scalar_writes\": %s", form.scalar_writes ? "true" : "false");
    fprintf(file, ", \"dst\": %d, \"src\": %d, \"dst_bits\": %d, \"src_bits\": %d, \"is_float\": %d", int(key.dst),
            int(key.src), bits_of(key.dst_type), bits_of(key.src_type), is_float(key.src_type));
    fprintf(file, ", \"pieces\": %ld, \"piece_bytes\": %ld, \"operations\": %ld, \"depth\": %d", key.pieces,
            key.piece_bytes, key.operations, key.depth);
    int64_t written = 0;
    for (const Footprint::Local& local : form.footprint.written) written += local.runs.bytes();
    fprintf(file, ", \"written\": %ld, \"guarded\": [%lu, %lu, %lu, %lu], \"runs\": [", written, form.guarded[0],
            form.guarded[1], form.guarded[2], form.guarded[3]);
    const std::vector<Run>& runs = form.footprint.global.list;
    for (const Run& run : runs)
        fprintf(file, "%s[%ld, %ld, %ld, %ld]", &run == runs.data() ? "" : ", ", run.offset, run.bytes, run.step,
                run.count);
    fputs("]}\n", file);
}

inline void write_buffer(FILE* file, const GlobalBuffer& global)
{
    const auto& [read, written] = global.traffic;
    fprintf(file, "{\"is\": \"buffer\", \"bytes\": %ld, \"end\": %ld, \"line\": %d", global.buffer.bytes,
            global.base + global.buffer.readable, global.buffer.allocated.line);
    write_text(file, "path", global.buffer.allocated.file), fprintf(file, ", \"first_form\": %u", global.first_form);
    fprintf(file, ", \"read\": %ld, \"distinct_read\": %ld, \"written\": %ld, \"distinct_written\": %ld}\n", read.bytes,
            read.distinct.count(), written.bytes, written.distinct.count());
}

inline void write_core(FILE* file, const Core& core, const CoreMemory& memory, const std::vector<int64_t>& counts)
{
    fprintf(file, "{\"is\": \"core\", \"name\": \"%s\", \"used\": [", core.name);
    for (int space = 0; space < SPACES; ++space)
        fprintf(file, "%s[%ld, %ld]", space ? ", " : "", memory.used[space].count(), memory.used[space].end());
    fputs("], \"counts\": [", file);
    int written = 0;
    for (size_t form = 0; form < counts.size(); ++form)
        if (counts[form]) fprintf(file, "%s[%zu, %ld]", written++ ? ", " : "", form, counts[form]);
    fputs("]}\n", file);
}

} // namespace recorder
