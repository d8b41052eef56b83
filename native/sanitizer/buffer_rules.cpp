#include "sanitizer/buffer_rules.h"

namespace ascendsim::sanitizer {
namespace {

// Tensors past this many in one block go untagged.
constexpr size_t kMostPlaced = 1024;

Span span_of(const abi::Placement& tensor) { return {tensor.address, tensor.address + tensor.length}; }

bool holds(Span outer, Span inner) { return outer.begin <= inner.begin && inner.end <= outer.end; }

// A tensor that lies in another is a view of it, unless the two are alike in all but their names.
bool is_view(const abi::Placement& a, const abi::Placement& b) {
  if (!holds(span_of(a), span_of(b)) && !holds(span_of(b), span_of(a))) return false;
  const std::string one = variable_of(a.header);
  const std::string other = variable_of(b.header);
  return a.dtype != b.dtype || a.length != b.length || one.empty() || other.empty() || one == other;
}

}  // namespace

uint16_t BufferRules::place(const abi::Placement& placement) {
  const uint64_t hash = mix(mix(mix(placement.header.line, placement.address), placement.length),
                            index_of(placement.space) << 8 | index_of(placement.dtype));
  if (const auto known = tags_.find(hash); known != tags_.end()) return known->second;
  if (placed_.size() == kMostPlaced) return 0;
  placed_.push_back(placement);
  return tags_[hash] = abi::kFirstPlacedTag + placed_.size() - 1;
}

const abi::Placement* BufferRules::placed(uint16_t tag) const {
  const size_t index = size_t{tag} - abi::kFirstPlacedTag;
  return index < placed_.size() ? &placed_[index] : nullptr;
}

SourceLine BufferRules::declaration(uint16_t tag) const {
  if (tag < abi::kFirstPlacedTag) return core_.buffers.queue(core_.buffers.buffer(tag).queue).source;
  return placed(tag) != nullptr ? SourceLine(placed(tag)->header) : SourceLine();
}

// Empty if it is not known. After a Reset, a tag may be another buffer's.
Span BufferRules::slot_of(const Operand& operand) const {
  Operand whole{};
  if (const abi::Placement* tensor = placed(operand.tag)) {
    whole = {tensor->address, static_cast<uint32_t>(tensor->length), tensor->space};
  } else if (operand.tag < abi::kFirstPlacedTag) {
    whole = core_.buffers.buffer(operand.tag).operand;
  }
  if (whole.space != operand.space || operand.address < whole.address) return {};
  return {whole.address, whole.address + round_up(whole.length, alignment_of(whole.space))};
}

Span BufferRules::allowed(const Operand& operand) const {
  if (operand.tag == 0) return {0, UINT32_MAX};
  return operand.tag < abi::kFirstPlacedTag && core_.buffers.buffer(operand.tag).freed ? Span{}
                                                                                       : slot_of(operand);
}

void BufferRules::check_slowly(const char* api, SourceLine source, bool writes, Operand operand,
                               uint64_t end) {
  check_bounds(api, source, writes, operand, end);
  const Buffer& buffer = core_.buffers.buffer(operand.tag);
  if (!buffer.freed || !slot_of(operand).holds(operand.address) ||
      !notebook_.is_new(Kind::Sync, source, buffer.freed_at))
    return;
  notebook_.add({Kind::Sync,
                 Severity::Error,
                 format("%s %s %s after FreeTensor has given it back", api, verb(writes),
                        notebook_.name_local(operand.space, {operand.address, end}).c_str()),
                 {location_of(source), location_of(buffer.freed_at, "freed here")},
                 "the queue may hand it to the next copy at once: call FreeTensor after the last use"});
}

void BufferRules::check_bounds(const char* api, SourceLine source, bool writes, const Operand& operand,
                               uint64_t end) {
  const Span slot = slot_of(operand);
  if (slot.bytes() == 0 || end <= slot.end || !notebook_.is_new(Kind::OutOfBounds, source)) return;
  const SourceLine declared = declaration(operand.tag);
  notebook_.add(
      {Kind::OutOfBounds,
       Severity::Error,
       format("%s %s bytes %lu to %lu of %s, which has %lu", api, verb(writes), operand.address - slot.begin,
              end - slot.begin, notebook_.name_local(operand.space, slot, declared).c_str(), slot.bytes()),
       {location_of(source), location_of(declared, format("%lu bytes", slot.bytes()))},
       "what follows it belongs to another tensor: use a smaller count, or a larger buffer"});
}

void BufferRules::report_overlap(const Party& reader, uint16_t victim, const Party& writer, uint16_t intruder,
                                 Space space, Span span) {
  const abi::Placement* first = placed(victim);
  const abi::Placement* second = placed(intruder);
  if (!notebook_.is_new(Kind::Capacity, reader.source, writer.source)) return;
  if (first != nullptr && second != nullptr && is_view(*first, *second)) return;
  // Two placed tensors may be two names for one, on purpose.
  notebook_.add(
      {Kind::Capacity,
       first == nullptr && second == nullptr ? Severity::Error : Severity::Warning,
       format("two live buffers overlap: %s reads %s after %s has overwritten it through %s", reader.api,
              notebook_.name_local(space, span, declaration(victim)).c_str(), writer.api,
              name_declared(declaration(intruder)).c_str()),
       {location_of(reader.source), location_of(writer.source),
        location_of(declaration(victim), "the one buffer"), location_of(declaration(intruder), "the other")},
       "give them addresses of their own, or finish with one before the other is written"});
}

}  // namespace ascendsim::sanitizer
