// printf, DumpTensor and assertions. Text is kept by core and shown when the launch ends or fails.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ascendsim/abi/debug.h"
#include "ascendsim/float16.h"
#include "machine/core.h"

namespace ascendsim {
namespace {

using abi::PrintValue;
using ValueKind = PrintValue::Kind;

constexpr uint64_t kOutputBytes = 1 << 20;  // a core's share of the dump buffer on the board

// Formats one value for a conversion such as "%-8.3", whose letter is `letter`. The value's own type
// decides its width, as on the board, so "%d" prints an int64_t whole.
bool convert(const std::string& flags, char letter, const PrintValue& value, std::string& text) {
  const bool integer = value.kind == ValueKind::Signed || value.kind == ValueKind::Unsigned;
  const bool address = value.kind == ValueKind::Pointer || value.kind == ValueKind::Text;
  if (strchr("di", letter) != nullptr && integer) {
    text += format((flags + (value.kind == ValueKind::Signed ? "ld" : "lu")).c_str(), value.bits);
  } else if (strchr("uxXo", letter) != nullptr && (integer || address)) {
    const uint64_t bits = value.bytes <= sizeof(uint32_t) ? static_cast<uint32_t>(value.bits) : value.bits;
    text += format((flags + 'l' + letter).c_str(), bits);
  } else if (strchr("fFeEgGaA", letter) != nullptr && value.kind == ValueKind::Real) {
    text += format((flags + letter).c_str(), value.real);
  } else if (letter == 'c' && integer) {
    text += format((flags + letter).c_str(), static_cast<int>(value.bits));
  } else if (letter == 's' && value.kind == ValueKind::Text) {
    text += format((flags + letter).c_str(), value.text);
  } else if (letter == 'p' && (integer || address)) {
    text += format((flags + letter).c_str(), reinterpret_cast<void*>(value.bits));
  } else {
    return false;
  }
  return true;
}

// A conversion that does not fit its value stays in the text, and `mismatch` names it.
std::string render(const abi::Print& print, std::string& mismatch) {
  std::string text;
  uint32_t used = 0;
  for (const char* next = print.format; *next != '\0';) {
    if (*next != '%' || next[1] == '%') {
      text += *next;
      next += *next == '%' ? 2 : 1;
      continue;
    }
    const char* start = next++;
    std::string flags = "%";
    for (; *next != '\0' && strchr("-+ #0123456789.*", *next) != nullptr; ++next) {
      flags += *next == '*' && used < print.count
                   ? std::to_string(static_cast<int>(print.values[used++].bits))
                   : std::string(1, *next);
    }
    next += strspn(next, "hlLjzt");
    const char letter = *next != '\0' ? *next++ : '?';
    const bool has_value = used < print.count;
    if (!has_value || !convert(flags, letter, print.values[used++], text)) {
      mismatch.assign(start, next);
      text += mismatch;
    }
  }
  return text;
}

void emit(Core& core, SourceLine source, const std::string& text) {
  if (core.output_bytes + text.size() > kOutputBytes) {
    core.warn(Kind::Capacity, source,
              "a core may print 1 MiB in a launch, as on the board; the rest is dropped");
    core.output_bytes = kOutputBytes;
    return;
  }
  core.output_bytes += text.size();
  if (core.output.empty() || core.output.back().block != core.block_index())
    core.output.push_back({core.block_index()});
  core.output.back().text += text;
}

template <class T>
T load(const uint8_t* bytes, uint64_t index) {
  T value;
  memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return value;
}

std::string element(DType dtype, const uint8_t* bytes, uint64_t index) {
  switch (dtype) {
    case DType::Int4:
      return std::to_string(((bytes[index / 2] >> (index % 2 * 4) & 0xf) ^ 8) - 8);
    case DType::Int8:
      return std::to_string(load<int8_t>(bytes, index));
    case DType::Int16:
      return std::to_string(load<int16_t>(bytes, index));
    case DType::UInt16:
      return std::to_string(load<uint16_t>(bytes, index));
    case DType::Int32:
      return std::to_string(load<int32_t>(bytes, index));
    case DType::UInt32:
      return std::to_string(load<uint32_t>(bytes, index));
    case DType::Int64:
      return std::to_string(load<int64_t>(bytes, index));
    case DType::UInt64:
      return std::to_string(load<uint64_t>(bytes, index));
    case DType::Float16:
      return format("%f", static_cast<float>(load<Half>(bytes, index)));
    case DType::BFloat16:
      return format("%f", static_cast<float>(load<BFloat16>(bytes, index)));
    case DType::Float32:
      return format("%f", load<float>(bytes, index));
    case DType::Float64:
      return format("%f", load<double>(bytes, index));
    default:
      return std::to_string(bytes[index]);
  }
}

// Nested brackets with a row a line. Places past the dumped count show as "-".
void render_shaped(const abi::Dump& dump, const uint8_t* bytes, uint32_t axis, uint64_t& index,
                   std::string& text) {
  const bool last_axis = axis + 1 == dump.rank;
  text += '[';
  for (uint32_t each = 0; each < dump.shape[axis] && text.size() <= kOutputBytes; ++each) {
    if (each != 0) text += last_axis ? "," : ",\n";
    if (last_axis) {
      text += index < dump.count ? element(dump.tensor.dtype, bytes, index) : "-";
      ++index;
    } else {
      render_shaped(dump, bytes, axis + 1, index, text);
    }
  }
  text += ']';
}

void render_flat(const abi::Dump& dump, const uint8_t* bytes, std::string& text) {
  constexpr uint32_t kPerLine = 30;
  text += '[';
  for (uint32_t index = 0; index < dump.count && text.size() <= kOutputBytes; ++index) {
    if (index != 0) text += index > 1 && (index - 1) % kPerLine == 0 ? ",\n" : ", ";
    text += element(dump.tensor.dtype, bytes, index);
  }
  text += ']';
}

}  // namespace

namespace abi {

int ascendsim_print(const Print* record) {
  std::string mismatch;
  const std::string text = render(*record, mismatch);
  if (running_core == nullptr) return static_cast<int>(fwrite(text.data(), 1, text.size(), stdout));
  if (!mismatch.empty()) {
    running_core->warn(Kind::Parameter, record->header,
                       "printf: `%s` has no argument of a type that it can print", mismatch.c_str());
  }
  emit(*running_core, record->header, text);
  return static_cast<int>(text.size());
}

void ascendsim_dump(const Dump* record) {
  Core& core = current_core();
  const SourceLine source = record->header;
  const Operand& tensor = record->tensor;
  const bool in_cube_memory = tensor.space != Space::UB && tensor.space != Space::None;
  if (tensor.space != Space::GM && !core.runs(in_cube_memory, source, "DumpTensor")) return;
  core.step(source);
  core.pipes.barrier(Pipe::All, source);
  core.declared.clear();  // looking at memory is no bug, so the monitor is not told
  core.touch(source, "DumpTensor",
             {.use = Use::Read,
              .role = "tensor",
              .operand = tensor,
              .length = ceil_div(uint64_t{record->count} * bits_of(tensor.dtype), 8),
              .alignment = 1});

  std::string text;
  if (!record->plain) {
    text = format("DumpTensor: desc=%u, addr=%lx, data_type=%s, position=%s, dump_size=%u\n", record->tag,
                  tensor.address, name_of(tensor.dtype), name_of(tensor.space), record->count);
  }
  uint64_t index = 0;
  if (record->rank != 0) {
    render_shaped(*record, core.data(tensor), 0, index, text);
  } else {
    render_flat(*record, core.data(tensor), text);
  }
  emit(core, source, text + '\n');
}

void ascendsim_stop(const Stop* record) {
  constexpr Kind kKinds[] = {Kind::Assertion, Kind::Assertion, Kind::Parameter, Kind::NotModelled};
  Finding finding{
      kKinds[index_of(record->reason)], Severity::Error, record->subject, {location_of(record->header)}};
  {
    std::string mismatch;
    std::string detail = record->message != nullptr ? render(*record->message, mismatch) : "";
    detail.erase(detail.find_last_not_of('\n') + 1);
    if (record->reason == StopReason::Assertion) {
      const std::string text = format("[ASSERT] %s:%u: Assertion `%s' %s\n", record->header.file,
                                      record->header.line, record->subject, detail.c_str());
      if (running_core == nullptr) {
        fputs(text.c_str(), stderr);
        abort();
      }
      emit(*running_core, record->header, text);
      finding.message = format("`%s` is false", record->subject);
    }
    if (record->reason == StopReason::NotModelled) finding.message += " is not modelled";
    if (!detail.empty()) finding.message += ": " + detail;
  }
  current_core().fail(std::move(finding));
}

void ascendsim_warn(const char* message, const char* file, uint32_t line) {
  current_core().warn(Kind::Parameter, {file, line}, "%s", message);
}

}  // namespace abi
}  // namespace ascendsim
