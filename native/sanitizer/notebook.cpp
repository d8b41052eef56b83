#include "sanitizer/notebook.h"

#include <algorithm>
#include <cstring>

#include "machine/global_memory.h"
#include "machine/settings.h"
#include "machine/source_text.h"

namespace ascendsim::sanitizer {
namespace {

// A kernel with more findings than this on one core has one cause for most of them.
constexpr size_t kMostFindings = 100;

bool is_in_name(char letter) { return isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

// The name of the parameter that points nearest below an address of its own allocation.
std::optional<Region> parameter_at(const Launch& launch, uint64_t address, uint64_t allocation) {
  const abi::Kernel& kernel = *launch.kernel;
  std::string_view names = kernel.parameter_names != nullptr ? kernel.parameter_names : "";
  std::optional<Region> found;
  for (const abi::Parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(names.size(), name.size() + 1));
    uint64_t pointer = 0;
    if (parameter.size == sizeof pointer)
      memcpy(&pointer, static_cast<const char*>(launch.arguments) + parameter.offset, sizeof pointer);
    if (!name.empty() && pointer <= address && pointer >= (found ? found->begin + 1 : allocation))
      found = {std::string(name), pointer};
  }
  return found;
}

std::string advice_for(const Party& later, const Party& earlier, Space space) {
  const char* from = name_of(pipe_of(earlier.lane));
  const char* to = name_of(pipe_of(later.lane));
  if (later.lane == earlier.lane)
    return format("instructions of one pipe may overlap: put PipeBarrier<PIPE_%s>() between them", to);
  const bool in_queue = space != Space::GM && !is_scalar(later.lane) && !is_scalar(earlier.lane);
  return format("nothing orders %s before %s here: %sset and wait on HardEvent::%s_%s", from, to,
                !in_queue        ? ""
                : earlier.writes ? "EnQue and DeQue the tensor, or "
                                 : "FreeTensor after the last read and AllocTensor again, or ",
                from, to);
}

}  // namespace

std::string name_global(const Launch& launch, Span span) {
  const auto allocation = global_memory::find(span.begin);
  std::optional<Region> region;
  for (const Region& each : launch.regions) {
    if (span.begin - each.begin < each.bytes) region = each;
  }
  if (!region && allocation) region = parameter_at(launch, span.begin, allocation->begin);
  if (region) {
    return format("`%s` (GM bytes %lu to %lu)", region->name.c_str(), span.begin - region->begin,
                  span.end - region->begin);
  }
  if (!allocation) return format("%lu bytes of a `__gm__` variable", span.bytes());
  return format("bytes %lu to %lu of a GM allocation of %lu bytes", span.begin - allocation->begin,
                span.end - allocation->begin, allocation->size);
}

// The first argument of InitBuffer, or the variable of a declaration.
std::string variable_of(SourceLine source) {
  constexpr std::string_view kCall = "InitBuffer(";
  const std::string text = source.file != nullptr ? source_text(source.file, source.line) : "";
  if (const size_t call = text.find(kCall); call != std::string::npos) {
    const size_t first = text.find_first_not_of(' ', call + kCall.size());
    const size_t comma = text.find(',', first);
    return comma == std::string::npos ? "" : text.substr(first, comma - first);
  }
  const size_t end = text.find_last_not_of(' ', text.find_first_of("=({") - 1) + 1;
  size_t first = end;
  while (first > 0 && is_in_name(text[first - 1])) --first;
  const bool is_declared =
      first > 0 || (text.find('=') != std::string::npos && text.find('=') < text.find('('));
  return is_declared ? text.substr(first, end - first) : "";
}

std::string name_declared(SourceLine source) {
  if (source.file == nullptr) return "a buffer";
  const std::string variable = variable_of(source);
  return variable.empty() ? format("the buffer of line %u", source.line) : "`" + variable + "`";
}

bool Notebook::is_new(Kind kind, SourceLine first, SourceLine second) {
  const Noted noted{kind, first, second};
  if (!settings().check || closed_ || core_.reports.size() >= kMostFindings ||
      std::ranges::count(noted_, noted) != 0)
    return false;
  noted_.push_back(noted);
  return true;
}

void Notebook::add(Finding finding, uint32_t block) {
  finding.goes_on = true;
  core_.reports.push_back({std::move(finding), block});
}

std::string Notebook::name_local(Space space, Span span, SourceLine declaration) const {
  for (uint16_t id = 1; declaration.file == nullptr && id <= core_.buffers.highest(); ++id) {
    const Buffer& buffer = core_.buffers.buffer(id);
    if (buffer.queue != 0 && buffer.operand.space == space &&
        span.begin - buffer.operand.address < buffer.operand.length)
      declaration = core_.buffers.queue(buffer.queue).source;
  }
  const std::string place = format("%s 0x%04lx-0x%04lx", name_of(space), span.begin, span.end - 1);
  return declaration.file == nullptr ? place : name_declared(declaration) + " (" + place + ")";
}

void Notebook::add_race(const Party& later, const Party& earlier, const std::string& bytes, Space space,
                        uint32_t block) {
  const auto location = [](const Party& party) {
    return location_of(party.source, format("pipe %s", name_of(pipe_of(party.lane))));
  };
  // That small products need the barrier is reported by users, and not confirmed.
  const bool of_products = later.lane == Pipe::M && earlier.lane == Pipe::M;
  add({Kind::Race,
       of_products ? Severity::Warning : Severity::Error,
       format("%s %s %s while %s may still be %s it", later.api, verb(later.writes), bytes.c_str(),
              earlier.api, gerund(earlier.writes)),
       {location(later), location(earlier)},
       advice_for(later, earlier, space)},
      block);
}

void Notebook::add_coarse(const std::string& reason) {
  if (is_new(Kind::Inexact, {}))
    add({Kind::Inexact, Severity::Warning, "races were checked coarsely: " + reason});
}

}  // namespace ascendsim::sanitizer
