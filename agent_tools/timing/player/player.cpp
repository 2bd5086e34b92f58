// Usage: player PLAN STREAM. Plays a recording, and prints the times as JSON.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "launch.h"

using namespace player;

static void print_cores(const Launch& launch)
{
    for (const Core& core : launch.cores) {
        printf("%s{\"until\": %.0f, \"pipes\": [", &core == &launch.cores.front() ? "" : ", ", core.pictured_until);
        for (const Lane& lane : core.lanes) printf(&lane == core.lanes ? "" : ", "), lane.activity.print();
        printf("]}");
    }
}

static int count_launches(const uint32_t* words, const uint32_t* end)
{
    int launches = 0;
    for (; words < end; ++launches) {
        int cores = words[0] * (words[1] + words[2]);
        for (words += 3; cores--;) words += 1 + *words;
    }
    return launches;
}

int main(int count, char** arguments)
{
    FILE* file = count == 3 ? fopen(arguments[1], "r") : nullptr;
    int stream = file ? open(arguments[2], O_RDONLY) : -1;
    off_t bytes = lseek(stream, 0, SEEK_END);
    auto* words = static_cast<const uint32_t*>(mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, stream, 0));
    if (words == MAP_FAILED) give_up("cannot read the recording");

    Plan plan(file);
    Memory memory(plan);
    Chains chains(plan);
    Moment now;
    int launches = count_launches(words, words + bytes / sizeof *words);
    printf("{\"launches\": [");
    for (int i = 0; i < launches; ++i) {
        Launch launch(plan, memory, chains, words);
        now = launch.play(now, plan.most_spans / launches);
        printf("%s{\"end\": %.1f, \"cores\": [", i ? ", " : "", now.time), print_cores(launch), printf("]}");
    }
    printf("], \"requests\": %ld, \"hits\": %ld, \"hbm_read\": %ld, \"hbm_written\": %ld, ", memory.requests,
           memory.hits, memory.hbm_read, memory.hbm_written);
    chains.print(now);
    printf("}\n");
}
