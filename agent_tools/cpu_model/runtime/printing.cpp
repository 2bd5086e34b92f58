#include "cpu_model/printing.h"
#include "core/core.h"
#include "cpu_model/sync.h"

namespace cpu_model::printing {
namespace {

constexpr int LONGEST_FLAGS = 30, VALUES_IN_LINE = 16;

void print_one(FILE* out, const char* flags, char conversion, const Value& value)
{
    char format[2 * LONGEST_FLAGS];
    bool is_number = value.space == Space::Unset, real = is_number && is_float(value.type);
    double number = is_number ? decode(value.type, &value.value, 0) : 0;
    snprintf(format, sizeof format, "%s%s%c", flags, strchr("diuxXo", conversion) ? "ll" : "", conversion);
    if (conversion == 's') fprintf(out, format, value.space == Space::GM && value.value ? (char*)value.value : "(?)");
    else if (strchr("fFeEgG", conversion)) fprintf(out, format, number);
    else if (real) fprintf(out, format, (long long)number);
    else if (strchr("uxXo", conversion) && is_number && bits_of(value.type) < 64)
        fprintf(out, format, (long long)uint32_t(value.value));
    else fprintf(out, format, (long long)value.value);
}

// The log has one record to a line.
void log_text(const char* text)
{
    char* escaped = static_cast<char*>(malloc(strlen(text) + 1));
    for (size_t i = 0; (escaped[i] = text[i]); ++i)
        escaped[i] = text[i] == '\n' ? '\v' : text[i] == '\t' ? ' ' : text[i];
    report("printed", {"printf", {}}, core().name, escaped);
    free(escaped);
}

} // namespace

char* formatted(const char* format, const Value* values, int count)
{
    char* text;
    size_t bytes;
    FILE* out = open_memstream(&text, &bytes);
    const Value* end = values + count;
    for (const char* at = format; *at; ++at) {
        const char* start = at;
        if (*at != '%' || *++at == '%') {
            fputc(*at, out);
            continue;
        }
        char flags[LONGEST_FLAGS + 16] = "%";
        for (int length = 1; *at && length < LONGEST_FLAGS && strchr("-+ #.0123456789*", *at); ++at) {
            if (*at == '*' && values < end) length += sprintf(flags + length, "%d", int(values++->value));
            else flags[length++] = *at;
        }
        at += strspn(at, "hlzjtL");
        if (!*at) break;
        if (strchr("diuxXocpsfFeEgG", *at) && values < end) print_one(out, flags, *at, *values++);
        else fwrite(start, 1, at - start + 1, out);
    }
    return fclose(out), text;
}

int show(char* text)
{
    static const Core* unfinished; // whose line is still open
    int length = strlen(text);
    if (chip.count && getenv("CPU_MODEL_LOG")) log_text(text);
    for (const char* at = text; *at; ++at) {
        if (chip.count && unfinished != &core()) fprintf(stdout, "%s[%s] ", unfinished ? "\n" : "", core().name);
        unfinished = *at == '\n' || !chip.count ? nullptr : &core();
        putchar(*at);
    }
    return free(text), length;
}

void show_values(const uint8_t* memory, DType type, uint32_t label, int64_t count, int64_t columns, const char* where)
{
    char* text;
    size_t length;
    FILE* out = open_memstream(&text, &length);
    fprintf(out, "DumpTensor %u: %ld %s elements in %s", label, count, name_of(type), where);
    for (int64_t i = 0; i < count; ++i) {
        if (i % (columns ? columns : VALUES_IN_LINE) == 0) fprintf(out, "\n%6ld:", i);
        fprintf(out, is_float(type) ? " %g" : " %.0f", decode(type, memory, i));
    }
    fputc('\n', out), fclose(out);
    show(text);
}

void dump(const Call& call, Ref tensor, uint32_t label, int64_t count, int64_t columns)
{
    // Both kinds of core run the same source, and each has only its own memory.
    if (!issue(call, tensor.space == Space::GM ? EITHER : tensor.space == Space::UB ? VECTOR : CUBE)) return;
    sync::barrier(call, PIPE_ALL);
    core().call = call;
    // Looking is not a part of the kernel, so it can have no race.
    int64_t bytes = ceil_div(count * bits_of(tensor.type), 8);
    if (tensor.space != Space::GM)
        require_range("the end of the dump", tensor.address + bytes, 0, capacity(tensor.space));
    const uint8_t* memory = tensor.space == Space::GM ? access_global(tensor, 0, bytes, false) : host_address(tensor);
    char where[48];
    snprintf(where, sizeof where, tensor.space == Space::GM ? "%s" : "%s at byte %ld", name_of(tensor.space),
             tensor.address);
    show_values(memory, tensor.type, label, count, columns, where);
}

} // namespace cpu_model::printing
