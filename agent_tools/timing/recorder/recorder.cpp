// Records a program's instructions, and skips most of their arithmetic. The runtime loads this as a library.
//
// It fills the folder CPU_MODEL_RECORDING. `stream` has 32-bit words: for each launch the blocks and their cube and
// vector cores, then for each core its number of words and its instructions. An instruction is its form's number,
// then two words of address if it moves data to or from GM, how often it came if it ran in place, or its message.
#include <deque>
#include <string>
#include <unordered_map>

#include "log.h"
#include "messages.h"
#include "output.h"

namespace recorder {
namespace {

// Group lists, tilings and messages between cores are small, and so are always there.
constexpr int64_t LARGEST_BUFFER = 1 << 20, LARGEST_COPY = 1024;
// By then a loop of Reg instructions has been through all of UB.
constexpr int64_t RUNS_IN_PLACE = 2048;
constexpr int64_t BUFFER_ALIGNMENT = 1 << 16;

int64_t setting(const char* name) { return getenv(name) ? atoll(getenv(name)) : 0; }

class Recorder final : public Observer {
public:
    explicit Recorder(const Services& model) : model_(model), chip_(*model.chip) {}

    bool keeps_data(int64_t bytes) const override { return everything_ || bytes <= LARGEST_BUFFER; }

    void launch() override
    {
        if (!stream_) stream_ = open("stream"), facts_ = open("facts.jsonl");
        chip_.watches_accesses = !everything_ || to_the_end_;
        logs_.assign(chip_.count, {});
        // Half goes to the first block, to see buffers used again, and half to all cores, whose code may differ.
        for (int i = 0, blocks = chip_.cores->registers.blocks; i < chip_.count; ++i)
            logs_[i].bytes_to_check = bytes_to_check_ / 2 * (1 + (i < chip_.count / blocks) * blocks) / chip_.count;
        for (Form& form : forms_) form.last_core = nullptr;
    }

    void end_launch() override
    {
        const Core& first = *chip_.cores;
        uint32_t layout[] = {uint32_t(first.registers.blocks), !!first.cube,
                             uint32_t(!!first.vectors[0] + !!first.vectors[1])};
        fwrite(layout, sizeof layout, 1, stream_);
        insert_messages();
        int64_t kept = 0;
        for (const CoreLog& log : logs_) kept += log.products.kept;
        fprintf(facts_, "{\"is\": \"launch\", \"kept_multiply_adds\": %ld, \"capacities\": [", kept);
        for (int space = 0; space < SPACES; ++space)
            fprintf(facts_, "%s%ld", space ? ", " : "", model_.capacity(Space(space)));
        fputs("]}\n", facts_);
        for (int i = 0; i < chip_.count; ++i) {
            uint32_t size = logs_[i].words.size();
            fwrite(&size, sizeof size, 1, stream_), fwrite(logs_[i].words.data(), sizeof size, size, stream_);
            write_core(facts_, chip_.cores[i], logs_[i].memory, logs_[i].counts);
        }
        logs_.clear();
    }

    // What follows is the program's own comparison.
    void copy_to_host() override
    {
        if (stream_ && !to_the_end_) fputs("{\"is\": \"cut\"}\n", facts_), finish(), _Exit(0);
    }

    void finish()
    {
        if (!stream_) return;
        for (const Form& form : forms_) write_form(facts_, form);
        for (const GlobalBuffer& buffer : buffers_) write_buffer(facts_, buffer);
        fputs("{\"is\": \"end\"}\n", facts_);
        if (fclose(stream_) | fclose(facts_)) perror("the recording"), _Exit(1);
        stream_ = nullptr;
    }

    void* issue(const Record& record) override
    {
        Key key = {};
        if (!describe(key, record, *chip_.running->pipes)) return nullptr;
        Form* form = &form_of(key, record.work);
        CoreLog& log = log_of(*chip_.running);
        if (log.counts.size() <= form->number) log.counts.resize(forms_.size());
        ++log.counts[form->number];
        if (key.act == IN_PLACE) return log.add_in_place(*form), form;
        log.words.push_back(form->number);
        if (key.traits & (Key::READS_GM | Key::WRITES_GM)) {
            const Ref& tensor = global_side(*record.work);
            const GlobalBuffer* buffer = buffer_of(tensor, *form);
            uint64_t address = buffer ? buffer->base + buffer->offset_of(tensor.address) : 0;
            log.words.push_back(address), log.words.push_back(address >> 32);
        }
        if (may_be_a_message(key)) log.small_copies[key.pipe].push_back(log.words.size());
        if (key.act == DATA && key.pipe == PIPE_M) log.products.multiply(key);
        else if (key.act == DATA && key.src == Space::L0C) log.products.move_out(key);
        log.in_place_from = log.words.size();
        return key.act == DATA ? form : nullptr;
    }

    bool begin(const Record& record) override
    {
        form_ = static_cast<Form*>(record.note);
        const Ref& tensor = global_side(*record.work);
        buffer_ = tensor.space == Space::GM && tensor.address ? buffer_of(tensor, *form_) : nullptr;
        address_ = tensor.address, tainted_ = false, copy_ends_ = 0;
        if (may_be_a_message(form_->key)) {
            std::deque<size_t>& waiting = log_of(*chip_.running).small_copies[form_->key.pipe];
            copy_ends_ = waiting.front(), waiting.pop_front();
        }
        if (record.work->message) pass_message(int64_t(record.work->message), 1, record.work->sends);
        if (must_run(*form_)) return ++form_->times_run, true;
        if (form_->key.act == IN_PLACE) leave_registers_stale();
        else leave_marks(form_->footprint, true);
        form_ = nullptr;
        return false;
    }

    void access(Space space, const uint8_t* memory, int64_t bytes, bool write)
    {
        if (!form_ || !bytes) return;
        bool in_place = form_->key.act == IN_PLACE;
        if (space == Space::GM) return access_global(int64_t(memory), bytes, write, in_place);
        if (!write && space != Space::UB) return read_stale();
        auto [owner, vector_core] = owner_of(space, memory);
        int64_t offset = memory - owner->memory[int(space)];
        CoreMemory& local = log_of(*owner).memory;
        if (!write && !everything_ && (local.all_stale || local.stale_ub.any(offset, bytes))) read_stale();
        if (write && !in_place) touched_.written_to(space, vector_core).add(offset, bytes);
        if (write && in_place) local.used[int(space)].set(offset, bytes);
        // Registers may have come from anywhere.
        if (write && in_place && !everything_) local.stale_ub.set(offset, bytes, form_->key.pipe == PIPE_V);
    }

    void end() override
    {
        if (form_ && form_->key.act == DATA) {
            if (form_->times_run == 1) touched_.tidy(), form_->footprint = touched_;
            else if (everything_) mark_used(touched_);
            leave_marks(everything_ ? form_->footprint : touched_, tainted_);
            touched_.global.list.clear(), touched_.written.clear();
        }
        form_ = nullptr;
    }

    void need_values() override
    {
        if (!everything_) fclose(open("needs-values")), _Exit(0);
    }

private:
    Services model_;
    Chip& chip_;
    const std::string folder_ = getenv("CPU_MODEL_RECORDING");
    const bool everything_ = setting("CPU_MODEL_RECORD_VALUES");
    const bool to_the_end_ = setting("CPU_MODEL_RECORD_TO_THE_END");
    int64_t bytes_to_check_ = setting("CPU_MODEL_RECORD_CHECKED"); // what is left for all cores

    FILE *stream_ = nullptr, *facts_ = nullptr;
    std::deque<Form> forms_;
    std::unordered_map<Key, Form*, Key> known_;
    std::deque<GlobalBuffer> buffers_;
    std::unordered_map<const uint8_t*, GlobalBuffer*> by_start_;
    std::vector<CoreLog> logs_;
    Messages messages_;

    // Of the running instruction.
    Form* form_ = nullptr;
    GlobalBuffer* buffer_;
    int64_t address_;
    size_t copy_ends_; // in the log, if it may be a message
    Footprint touched_;
    bool tainted_;

    FILE* open(const char* name) const
    {
        FILE* file = fopen((folder_ + "/" + name).c_str(), "wb");
        if (!file) perror("the recording"), _Exit(1);
        return file;
    }

    CoreLog& log_of(const Core& core) { return logs_[&core - chip_.cores]; }

    GlobalBuffer* buffer_of(const Ref& tensor, const Form& user)
    {
        const Buffer* found = model_.find_buffer(tensor.origin ? tensor.origin : tensor.address);
        if (!found) return nullptr;
        GlobalBuffer*& known = by_start_[found->start];
        if (known) return known;
        int64_t base = buffers_.empty() ? 0 : buffers_.back().base + buffers_.back().buffer.readable;
        bool kept = keeps_data(found->bytes);
        GlobalBuffer::Traffic none = {0, Bits(found->readable)};
        int64_t first = kept ? INT64_MAX : 0, end = kept ? 0 : INT64_MAX;
        buffers_.push_back({*found, round_up(base, BUFFER_ALIGNMENT), user.number, first, end, {none, none}});
        return known = &buffers_.back();
    }

    Form& form_of(const Key& key, const Work* work)
    {
        Form*& form = known_[key];
        if (form) return *form;
        form = &forms_.emplace_back(Form{key, uint32_t(forms_.size())});
        if (work) memcpy(form->guarded, work->guarded, sizeof form->guarded);
        return *form;
    }

    static bool may_be_a_message(const Key& key)
    {
        int64_t most = key.traits & Key::WRITES_GM ? Messages::LARGEST_SENT : Messages::LARGEST_RECEIVED;
        return key.traits & (Key::READS_GM | Key::WRITES_GM) && key.pieces == 1 && key.piece_bytes <= most;
    }

    // Of the running instruction. A copy that reads comes after its RECEIVE.
    void pass_message(int64_t address, int64_t bytes, bool write)
    {
        constexpr size_t WORDS_OF_A_COPY = 3;
        CoreLog& log = log_of(*chip_.running);
        Position here = {chip_.running, copy_ends_ ? copy_ends_ - !write * WORDS_OF_A_COPY : log.words.size(), form_};
        size_t marks = messages_.marks.size();
        write ? messages_.write(here, address, bytes) : messages_.read(here, address, bytes);
        if (messages_.marks.size() > marks) log.in_place_from = log.words.size();
    }

    void insert_messages()
    {
        std::vector<std::vector<CoreLog::Insertion>> of_core(logs_.size());
        for (const auto& [position, act, message] : messages_.marks) {
            Key key = {position.form->key.origin};
            key.act = act, key.pipe = position.form->key.pipe;
            of_core[position.core - chip_.cores].push_back({position.word, form_of(key, nullptr).number, message});
        }
        for (size_t i = 0; i < logs_.size(); ++i) logs_[i].insert(of_core[i]);
        messages_ = {};
    }

    bool must_run(const Form& form)
    {
        const Key& key = form.key;
        if (everything_ || !form.times_run || key.pipe == PIPE_S) return true;
        if (key.act == IN_PLACE) return chip_.arch == 2201 || form.times_run < RUNS_IN_PLACE;
        int64_t bytes = key.pieces * key.piece_bytes;
        int64_t& own = log_of(*chip_.running).bytes_to_check;
        if (own > 0) return own -= bytes, bytes_to_check_ -= bytes, true;
        if (!(key.traits & (Key::READS_GM | Key::WRITES_GM))) return false;
        // Running it is how an access outside its buffer is reported.
        if (!buffer_ || !buffer_->holds(buffer_->offset_of(address_), form.footprint.global)) return true;
        if (chip_.has_server && copy_ends_) return true; // its messages lie in a large workspace
        return bytes <= LARGEST_COPY && keeps_data(buffer_->buffer.bytes);
    }

    // Masks and indices may be wrong from here on, so neither a race nor a fault is to be believed.
    void leave_registers_stale()
    {
        if (chip_.watches_accesses) fclose(open("stale-registers"));
        chip_.watches_accesses = false, log_of(*chip_.running).memory.all_stale = true;
    }

    void read_stale()
    {
        tainted_ = true;
        if (form_->key.pipe == PIPE_S) need_values();
    }

    void access_global(int64_t address, int64_t bytes, bool write, bool in_place)
    {
        if (!buffer_ && in_place) buffer_ = buffer_of({Space::GM, DType::U8, address}, *form_);
        if (!buffer_) return;
        int64_t offset = buffer_->offset_of(address);
        if (!write && buffer_->is_stale(offset, bytes)) read_stale();
        if (in_place || copy_ends_) pass_message(address, bytes, write);
        form_->scalar_writes = in_place && write;
        if (in_place) buffer_->traffic[write].bytes += bytes, buffer_->traffic[write].distinct.set(offset, bytes);
        else touched_.global.add(address - address_, bytes);
    }

    std::pair<const Core*, int> owner_of(Space space, const uint8_t* memory) const
    {
        const Core* core = chip_.running;
        if (space != Space::UB || core->units == VECTOR || !core->vectors[0]) return {holder(space, 0), 0};
        int second = core->vectors[1] &&
                     uint64_t(memory - core->vectors[1]->memory[int(space)]) < uint64_t(model_.capacity(space));
        return {holder(space, second), second};
    }

    const Core* holder(Space space, int vector_core) const
    {
        const Core* core = chip_.running;
        const Core* owner = space != Space::UB ? core->cube : core->units == VECTOR ? core : core->vectors[vector_core];
        return owner ? owner : core;
    }

    void mark_used(const Footprint& footprint)
    {
        for (const Footprint::Local& local : footprint.written) {
            Bits& used = log_of(*holder(local.space, local.vector_core)).memory.used[int(local.space)];
            local.runs.each([&](int64_t offset, int64_t bytes) { used.set(offset, bytes); });
        }
    }

    void leave_marks(const Footprint& footprint, bool stale)
    {
        if (form_->last_core != chip_.running) form_->last_core = chip_.running, mark_used(form_->footprint);
        if (buffer_) buffer_->count(*form_, buffer_->offset_of(address_));
        if (everything_) return;
        if (buffer_ && stale && form_->key.traits & Key::WRITES_GM)
            buffer_->make_stale(buffer_->offset_of(address_), footprint.global);
        for (const Footprint::Local& local : footprint.written) {
            if (local.space != Space::UB) continue;
            Bits& marks = log_of(*holder(local.space, local.vector_core)).memory.stale_ub;
            local.runs.each([&](int64_t offset, int64_t bytes) { marks.set(offset, bytes, stale); });
        }
    }
};

Recorder* the_recorder;

} // namespace
} // namespace recorder

extern "C" CPU_MODEL_API cpu_model::Observer* cpu_model_observer(const cpu_model::Services& model)
{
    using namespace recorder;
    the_recorder = new Recorder(model);
    model.chip->hook = [](const Call&, Space space, uint8_t* memory, int64_t bytes, bool write) {
        the_recorder->access(space, memory, bytes, write);
    };
    atexit([] { the_recorder->finish(); });
    return the_recorder;
}
