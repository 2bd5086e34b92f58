// A hash table from a nonzero number to a value that starts as all zeros and never moves.
#pragma once

#include "../runtime.h"

namespace cpu_model {

template <class Value>
class Table {
public:
    Value* find(uint64_t key) const { return size_ ? slot(key).value : nullptr; }

    Value& operator[](uint64_t key)
    {
        if (2 * count_ >= size_) grow();
        Slot& found = slot(key);
        if (!found.key) found = {key, static_cast<Value*>(calloc(1, sizeof(Value)))}, ++count_;
        if (!found.value) fault("out of memory");
        return *found.value;
    }

    template <class Visit>
    void each(Visit visit)
    {
        for (Slot* at = slots_; at < slots_ + size_; ++at)
            if (at->key) visit(at->key, *at->value);
    }

    void clear()
    {
        each([](uint64_t, Value& value) { value.~Value(), free(&value); });
        free(slots_);
        *this = {};
    }

    size_t count() const { return count_; }

private:
    struct Slot {
        uint64_t key;
        Value* value;
    };
    Slot* slots_ = nullptr;
    size_t size_ = 0, count_ = 0;

    Slot& slot(uint64_t key) const
    {
        size_t at = key * 0x9e3779b97f4a7c15 >> 32;
        while (slots_[at &= size_ - 1].key && slots_[at].key != key) ++at;
        return slots_[at];
    }

    __attribute__((noinline)) void grow()
    {
        Slot *old = slots_, *end = old + size_;
        size_ = size_ ? 2 * size_ : 64;
        slots_ = static_cast<Slot*>(calloc(size_, sizeof(Slot)));
        for (Slot* at = old; at < end; ++at)
            if (at->key) slot(at->key) = *at;
        free(old);
    }
};

} // namespace cpu_model
