#include "flow.h"
#include "races.h"

namespace cpu_model::flow {

enum Role : uint8_t { STORE, LOAD, SCALAR_STORE, SCALAR_LOAD, ARITHMETIC };

struct Step {
    Role role;
    uint8_t count;
    Input inputs[4];
    ByteSet needed;
    const void *home, *operand; // the variable that the value was made in, and the one that the access names
    StepId ended[3];            // for each role, the steps up to this one end before it begins
    StepId first_store;         // that needed it
    StepId last_store;          // that had it as an operand
    StepId seen_from;
    // Of a load.
    StepId follows; // the last store of the value that it replaces
    const Origin* origin;
    int64_t address;
    Shape shape;
    int32_t* offsets;
};

namespace {

using reg::BYTES;

// A longer function is checked in parts.
constexpr uint32_t MOST_STEPS = 1 << 18;

RegFunction& now() { return pipes().function; }
bool is_tracking() { return in_function() && chip.watches_accesses; }
Step* find(StepId id) { return id - now().before - 1 < now().count ? &now().steps[id - now().before - 1] : nullptr; }
StepId later_of(StepId one, StepId other) { return one > other ? one : other; }

bool has(const ByteSet& set, int byte) { return set.words[byte / 64] >> byte % 64 & 1; }
void include(ByteSet& set, int first, int end)
{
    for (int byte = first < 0 ? 0 : first; byte < end && byte < BYTES; ++byte)
        set.words[byte / 64] |= 1ull << byte % 64;
}
bool has_any(const ByteSet& set, int first, int count)
{
    for (int byte = first; byte < first + count; ++byte)
        if (has(set, byte)) return true;
    return false;
}

// All bytes of the lanes whose first byte is in the word.
uint64_t filled_lanes(uint64_t word, int size)
{
    uint64_t lane = (1ull << size) - 1;
    return (word & ~0ull / lane) * lane;
}

ByteSet sources_of(ByteSet result, Shape shape)
{
    ByteSet found = {};
    if (shape.out == shape.in && shape.out <= 8 && !shape.shift) {
        for (uint64_t& word : result.words) {
            for (int by = 1; by < shape.out; by *= 2) word |= word >> by;
            word = filled_lanes(word, shape.out);
        }
        return result;
    }
    for (int lane = 0; lane < BYTES / shape.out; ++lane)
        if (has_any(result, lane * shape.out, shape.out))
            include(found, lane * shape.in + shape.shift, (lane + 1) * shape.in + shape.shift);
    return found;
}

void forget_steps()
{
    RegFunction& self = now();
    for (uint32_t i = 0; i < self.count; ++i) free(self.steps[i].offsets);
    self.before += self.count, self.count = 0;
}

Step& add(Role role, Inputs inputs)
{
    RegFunction& self = now();
    if (self.count == MOST_STEPS) forget_steps();
    if (self.count == self.room)
        self.steps = static_cast<Step*>(realloc((void*)self.steps, (self.room = 2 * self.room + 64) * sizeof(Step)));
    Step step = {role};
    if (role != ARITHMETIC) memcpy(step.ended, self.ended[role], sizeof step.ended);
    for (const Input& input : inputs) {
        const Step* source = find(input.step);
        if (!source) continue;
        step.inputs[step.count++] = input;
        step.ended[STORE] = later_of(step.ended[STORE], source->ended[STORE]);
    }
    return self.steps[self.count++] = step;
}

StepId newest() { return now().before + now().count; }

void read_needed(StepId id, const Step& load, const ByteSet& fresh)
{
    int64_t first = 0, end = 0;
    auto flush = [&] {
        if (first != end) read_late(load.origin, id, load.address + first, end - first);
    };
    for (int lane = 0; lane < BYTES / load.shape.out; ++lane) {
        int64_t at = load.offsets ? load.offsets[lane] : lane * load.shape.in;
        if (at < 0) continue;
        // A block that is only copied is needed byte by byte.
        int pieces = load.shape.in == load.shape.out ? load.shape.in : 1;
        for (int piece = 0; piece < pieces; ++piece) {
            if (!has_any(fresh, lane * load.shape.out + piece, load.shape.out / pieces)) continue;
            if (at + piece != end) flush(), first = at + piece;
            end = at + piece + load.shape.in / pieces;
        }
    }
    flush();
}

// A chain of sums is as long as its loop, so the searches keep their own stack.
template <class Item>
struct Stack {
    Item* items;
    int size, room;
    void push(const Item& item)
    {
        if (size == room) items = static_cast<Item*>(realloc((void*)items, (room = 2 * room + 64) * sizeof(Item)));
        items[size++] = item;
    }
};

void need(const Input& operand, StepId store)
{
    static Stack<Input> pending;
    for (pending.size = 0, pending.push(operand); pending.size;) {
        Input next = pending.items[--pending.size];
        Step* step = find(next.step);
        uint64_t any = 0;
        for (int i = 0; step && i < 4; ++i)
            any |= next.live.words[i] &= ~step->needed.words[i], step->needed.words[i] |= next.live.words[i];
        if (!any || step->role == STORE) continue;
        if (!step->first_store) step->first_store = store;
        if (step->role == LOAD) read_needed(next.step, *step, next.live);
        for (int i = 0; i < step->count; ++i) {
            Input input = step->inputs[i];
            ByteSet wanted = sources_of(next.live, input.shape);
            for (int word = 0; word < 4; ++word) input.live.words[word] &= wanted.words[word];
            pending.push(input);
        }
    }
}

bool depends_on(StepId later, StepId earlier)
{
    static Stack<StepId> pending;
    static StepId searches;
    ++searches;
    for (pending.size = 0, pending.push(later); pending.size;) {
        const Step& step = *find(pending.items[--pending.size]);
        for (int i = 0; i < step.count; ++i) {
            StepId id = step.inputs[i].step;
            if (id == earlier) return true;
            if (id > earlier && find(id)->seen_from != searches) find(id)->seen_from = searches, pending.push(id);
        }
    }
    return false;
}

bool keep_order(StepId first, StepId second)
{
    const Step &earlier = *find(first), &later = *find(second);
    // What a scalar load has fetched is not followed, and the scalar unit keeps its own order.
    if (earlier.role == SCALAR_LOAD || (earlier.role == SCALAR_STORE && later.role >= SCALAR_STORE)) return true;
    if (first <= later.ended[earlier.role] || (earlier.home && earlier.home == later.home)) return true;
    // The C API passes registers to a store by value, so the operands of two stores say nothing.
    if (earlier.operand && earlier.operand == later.operand && earlier.role != later.role) return true;
    return earlier.role == LOAD && (earlier.first_store <= later.ended[STORE] || depends_on(second, first));
}

} // namespace

ByteSet lanes_on(const reg::Predicate& mask, int size)
{
    ByteSet set = {};
    for (int i = 0; i < BYTES / 8; ++i) {
        uint64_t eight;
        memcpy(&eight, mask.on + 8 * i, 8);
        set.words[i / 8] |= ((eight & 0x0101010101010101) * 0x0102040810204080 >> 56) << i % 8 * 8;
    }
    for (uint64_t& word : set.words) word = filled_lanes(word, size);
    return set;
}

ByteSet lanes_off(const reg::Predicate& mask, int size)
{
    ByteSet set = lanes_on(mask, size);
    for (uint64_t& word : set.words) word = ~word;
    return set;
}

ByteSet first_bytes(int count)
{
    ByteSet set = {};
    return include(set, 0, count), set;
}

StepId computed(Inputs inputs) { return is_tracking() ? (add(ARITHMETIC, inputs), newest()) : 0; }

void assign(reg::Register& variable, const reg::Register& value)
{
    variable = value;
    if (!is_tracking()) return;
    if (!find(variable.step)) variable.step = computed({});
    find(variable.step)->home = &variable;
}

StepId loaded(const void* variable, StepId replaced, const Ref& place, Shape shape, Inputs inputs,
              const int32_t* offsets)
{
    if (!is_tracking()) return 0;
    // What is made of this load comes after the last store from the same register.
    const Step* old = find(replaced);
    StepId waits_for = old ? old->last_store : 0;
    Step& load = add(LOAD, inputs);
    load.home = load.operand = variable, load.origin = running_record->origin;
    load.address = place.address, load.shape = shape, load.follows = waits_for;
    size_t bytes = BYTES / shape.out * sizeof *offsets;
    if (offsets) load.offsets = static_cast<int32_t*>(memcpy(malloc(bytes), offsets, bytes));
    if (waits_for <= load.ended[STORE]) return newest();
    Step& value = add(ARITHMETIC, {{newest()}});
    value.home = variable, value.ended[STORE] = waits_for;
    return newest();
}

StepId stored(const void* variable, Inputs inputs)
{
    if (!is_tracking()) return now().running = 0;
    Step& store = add(STORE, inputs);
    Step* value = find(inputs.begin()->step);
    store.operand = variable, store.home = value && value->home ? value->home : variable;
    if (value) value->last_store = newest();
    for (const Input& input : inputs) need(input, newest());
    return now().running = newest();
}

void scalar_access(bool writes)
{
    now().running = is_tracking() ? (add(writes ? SCALAR_STORE : SCALAR_LOAD, {}), newest()) : 0;
}

void barrier(int earlier, int later)
{
    auto names = [](int type, int role) { return type < ARITHMETIC ? type == role : type - ARITHMETIC == role / 2; };
    for (int before = STORE; before < SCALAR_LOAD; ++before) {
        // The scalar unit issues all instructions, so nothing passes a barrier at which its loads wait.
        bool holds_all = names(later, SCALAR_LOAD);
        for (int after = STORE; after <= SCALAR_LOAD && names(earlier, before); ++after)
            if (holds_all || names(later, after)) now().ended[after][before] = newest();
    }
}

void enter_function(bool is_vendors) { ++now().depth, now().is_users |= !is_vendors; }

void leave_function()
{
    if (--now().depth) return;
    forget_steps();
    now().is_users = false, now().running = 0;
}

bool in_function() { return chip.count && now().depth; }
bool in_users_function() { return chip.count && now().is_users; }
StepId running_step() { return in_function() ? now().running : 0; }

Hazard hazard_between(StepId one, StepId other)
{
    StepId first = lesser(one, other), second = later_of(one, other);
    if (!find(first) || !find(second) || first == second) return Hazard::None;
    if (keep_order(first, second)) {
        // The manual exempts one register. Its own example has a barrier where that has held other values in between.
        const Step& later = *find(second);
        bool is_far =
            find(first)->role == STORE && later.role == LOAD && first > later.ended[STORE] && first < later.follows;
        return is_far && in_users_function() ? Hazard::OnlySameRegister : Hazard::None;
    }
    if (find(first)->role != LOAD) return Hazard::MemoryBarrier;
    // The vendor's own code has stores after loads with no barrier, mostly once an earlier store has needed the load.
    if (!in_users_function()) return Hazard::None;
    return find(first)->first_store > second ? Hazard::MemoryBarrier : Hazard::StoreAfterUsedLoad;
}

} // namespace cpu_model::flow
