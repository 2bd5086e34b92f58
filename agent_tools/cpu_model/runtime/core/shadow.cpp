// Keeps the histories of all memory, by the address that it has in this process.
#include "shadow.h"

namespace cpu_model {
namespace {

constexpr int64_t SHADOW_PAGE = 1 << 15, FEWEST_TO_COLLECT = 1 << 15;
constexpr History SPLIT = 1u << 31; // the rest of such a history is the number of a SplitBlock

// Items are known by their number, from 1. A free one begins with the number of the next.
template <class Item>
struct Pool {
    Item* items;
    uint32_t size, room, first_free, used;

    uint32_t take()
    {
        ++used;
        if (uint32_t number = first_free) return memcpy(&first_free, (void*)&items[number], sizeof number), number;
        if (++size >= room) items = static_cast<Item*>(realloc((void*)items, (room = 2 * size) * sizeof(Item)));
        if (!items) fault("out of memory");
        return size;
    }
    void give_back(uint32_t number) { memcpy((void*)&items[number], &first_free, 4), first_free = number, --used; }
    void clear() { free((void*)items), *this = {}; }
};

struct Page {
    History blocks[SHADOW_PAGE / BLOCK];
};
struct SplitBlock {
    History bytes[BLOCK];
};
struct Answer {
    History before, after;
    uint64_t change;
};

Table<Page> pages;
Pool<Access> accesses;
Pool<SplitBlock> split_blocks;
uint32_t accesses_kept;
uint64_t change_count = 1;

// Reads and writes come in turns, so each has its own short memory.
struct Recent {
    uint64_t page_number;
    Page* page;
    Answer answers[256];
} recents[2];

History changed(Recent& recent, History history, const uint8_t* byte, Change change)
{
    Answer& answer = recent.answers[history % 256];
    if (answer.change != change_count || answer.before != history)
        answer = {history, change(history, byte), change_count};
    return answer.after;
}

void change_bytes(Recent& recent, History& block, const uint8_t* memory, int64_t bytes, Change change)
{
    if (!(block & SPLIT)) {
        uint32_t number = split_blocks.take();
        for (History& byte : split_blocks.items[number].bytes) byte = block;
        block = SPLIT | number;
    }
    History *all = split_blocks.items[block - SPLIT].bytes, *part = all + uint64_t(memory) % BLOCK;
    for (int64_t i = 0; i < bytes;) {
        History before = part[i], after = changed(recent, before, memory + i, change);
        while (i < bytes && part[i] == before) part[i++] = after;
    }
    if (memcmp(all, all + 1, (BLOCK - 1) * sizeof(History))) return;
    History shared = all[0];
    split_blocks.give_back(block - SPLIT);
    block = shared;
}

void keep_alive(History history)
{
    for (; history && !accesses.items[history].alive; history = accesses.items[history].earlier)
        accesses.items[history].alive = true;
}

} // namespace

const Access& latest(History history) { return accesses.items[history]; }

History extend(History history, const Access& access)
{
    Access added = access;
    added.earlier = history;
    History number = accesses.take();
    accesses.items[number] = added;
    return number;
}

History history_at(const uint8_t* byte)
{
    const Page* page = pages.find(uint64_t(byte) / SHADOW_PAGE);
    History block = page ? page->blocks[uint64_t(byte) % SHADOW_PAGE / BLOCK] : 0;
    return block & SPLIT ? split_blocks.items[block - SPLIT].bytes[uint64_t(byte) % BLOCK] : block;
}

void next_change() { ++change_count; }

void change_histories(const uint8_t* memory, int64_t bytes, int channel, Change change)
{
    Recent& recent = recents[channel];
    for (const uint8_t* end = memory + bytes; memory < end;) {
        uint64_t number = uint64_t(memory) / SHADOW_PAGE, in_page = uint64_t(memory) % SHADOW_PAGE;
        if (recent.page_number != number) recent.page_number = number, recent.page = &pages[number];
        History* block = recent.page->blocks + in_page / BLOCK;
        int64_t here = lesser(end - memory, SHADOW_PAGE - in_page);
        if (in_page % BLOCK || here < BLOCK || *block & SPLIT) {
            here = lesser(here, BLOCK - in_page % BLOCK);
            change_bytes(recent, *block, memory, here, change);
            memory += here;
            continue;
        }
        History before = *block, after = changed(recent, before, memory, change);
        for (; here >= BLOCK && *block == before; here -= BLOCK, memory += BLOCK) *block++ = after;
    }
}

void collect_histories()
{
    uint64_t to_search = pages.count() * (SHADOW_PAGE / BLOCK) + split_blocks.used * BLOCK;
    if (accesses.used < 2 * accesses_kept + FEWEST_TO_COLLECT + to_search / 16) return;
    pages.each([](uint64_t, Page& page) {
        for (History block : page.blocks) {
            if (!(block & SPLIT)) keep_alive(block);
            else
                for (History byte : split_blocks.items[block - SPLIT].bytes) keep_alive(byte);
        }
    });
    accesses.first_free = 0, accesses.used = accesses.size;
    for (History number = accesses.size; number; --number) {
        if (!accesses.items[number].alive) accesses.give_back(number);
        accesses.items[number].alive = false;
    }
    accesses_kept = accesses.used;
    next_change();
}

void forget_histories()
{
    pages.clear(), accesses.clear(), split_blocks.clear();
    accesses_kept = recents[0].page_number = recents[1].page_number = 0;
    next_change();
}

} // namespace cpu_model
