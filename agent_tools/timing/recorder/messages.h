// A core that reads what another has just written may have waited for it by polling, as Matmul's server does.
// No flag shows that. So the write and the read become a SEND and a RECEIVE, once the read has been seen.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "forms.h"

namespace recorder {

// A place in the log of a core, beside an instruction.
struct Position {
    const Core* core;
    size_t word;
    const Form* form;
};

class Messages {
public:
    static constexpr int64_t LARGEST_SENT = 256, LARGEST_RECEIVED = 4096;

    struct Mark {
        Position position;
        Act act;
        uint32_t message;
    };
    std::vector<Mark> marks;

    void write(const Position& writer, int64_t address, int64_t bytes)
    {
        for (int64_t block = address / BLOCK; block * BLOCK < address + bytes; ++block) written_[block] = {writer, 0};
    }

    void read(const Position& reader, int64_t address, int64_t bytes)
    {
        for (int64_t block = address / BLOCK; block * BLOCK < address + bytes; ++block) {
            auto found = written_.find(block);
            if (found == written_.end() || found->second.writer.core == reader.core) continue;
            Write& write = found->second;
            if (!write.message) marks.push_back({write.writer, SEND, write.message = ++sent_});
            if (received_[reader.core].insert(write.message).second) marks.push_back({reader, RECEIVE, write.message});
        }
    }

private:
    static constexpr int64_t BLOCK = 32;

    struct Write {
        Position writer;
        uint32_t message; // 0 until another core reads it
    };
    std::unordered_map<int64_t, Write> written_;
    std::unordered_map<const Core*, std::unordered_set<uint32_t>> received_;
    uint32_t sent_ = 0;
};

} // namespace recorder
