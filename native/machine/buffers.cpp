#include "machine/buffers.h"

#include <algorithm>

#include "machine/core.h"

namespace ascendsim {

void Buffers::reset() {
  std::fill_n(buffers_.begin(), highest_ + 1, Buffer{});
  std::fill_n(queues_.begin(), highest_ + 1, Queue{});
  highest_ = 0;
  pools_.assign(1, Pool{});
  placed_ = {};
}

Buffers::Pool& Buffers::pool(uint16_t id, SourceLine source) {
  if (id >= pools_.size() || !pools_[id].live) {
    core_.fail(Kind::Sync, source,
               "this TPipe was destroyed, or this TBufPool was not set up with InitBufPool");
  }
  return pools_[id];
}

uint64_t Buffers::take(uint16_t pool_id, Space space, uint64_t bytes, SourceLine source) {
  Pool& from = pool(pool_id, source);
  const uint64_t address = round_up(from.next[index_of(space)], alignment_of(space));
  if (address + bytes > from.end[index_of(space)]) fail_overflow(pool_id, space, bytes, source);
  from.next[index_of(space)] = address + bytes;
  return address;
}

void Buffers::fail_overflow(uint16_t pool_id, Space space, uint64_t bytes, SourceLine source) {
  const Pool& from = pools_[pool_id];
  const size_t index = index_of(space);
  Finding finding{Kind::Capacity,
                  Severity::Error,
                  format("%s overflow%s: this call needs %lu bytes, but %lu of %lu are free", name_of(space),
                         from.parent != 0 ? " in a TBufPool" : "", bytes, from.end[index] - from.next[index],
                         from.end[index] - from.begin[index]),
                  {location_of(source)},
                  "use smaller tiles or fewer buffers"};
  for (uint16_t id = 1; id <= highest_; ++id) {
    const Queue& other = queues_[id];
    const Operand& first = buffers_[other.last_allocated].operand;
    if (other.pool != pool_id || first.space != space) continue;
    finding.locations.push_back(
        location_of(other.source, format("holds %u x %u bytes", other.buffer_count, first.length)));
  }
  core_.fail(std::move(finding));
}

uint16_t Buffers::create_pool(const abi::PoolSetup& setup) {
  Pool created{true, setup.parent, setup.buffer_limit};
  const size_t space = index_of(setup.space);
  const uint64_t length = round_up(setup.length, kBlockBytes);
  if (setup.parent == 0) {
    created.buffer_limit = kBuffersPerPipe;
    for (size_t each = 0; each < kSpaceCount; ++each)
      created.end[each] = core_.memory.capacity(static_cast<Space>(each));
  } else {
    if (setup.shared != 0) {
      const Pool& shared = pool(setup.shared, setup.header);
      if (length > shared.end[space] - shared.begin[space]) {
        core_.fail(Kind::Capacity, setup.header,
                   "InitBufPool needs %lu bytes of %s, but the pool that it shares has %lu", length,
                   name_of(setup.space), shared.end[space] - shared.begin[space]);
      }
      created.begin[space] = shared.begin[space];
    } else {
      created.begin[space] = take(setup.parent, setup.space, length, setup.header);
    }
    created.next[space] = created.begin[space];
    created.end[space] = created.begin[space] + length;
  }
  auto place = std::find_if(pools_.begin() + 1, pools_.end(), [](const Pool& each) { return !each.live; });
  if (place == pools_.end()) {
    if (pools_.size() == kMaxBuffers)
      core_.fail(Kind::Capacity, setup.header, "more than %u pools are live", kMaxBuffers - 1);
    place = pools_.emplace(place);
  }
  *place = created;
  return place - pools_.begin();
}

void Buffers::reset_pool(uint16_t id, bool destroy, SourceLine source) {
  Pool& emptied = pool(id, source);
  for (size_t child = 1; child < pools_.size(); ++child) {
    if (pools_[child].live && pools_[child].parent == id) reset_pool(child, true, source);
  }
  for (uint16_t each = 1; each <= highest_; ++each) {
    const Queue& owner = queues_[buffers_[each].queue];
    if (owner.pool != id) continue;
    if (buffers_[each].freed) core_.pipes.await("Reset", owner.producer, freed_flag(each), source);
    buffers_[each] = {};
  }
  for (uint16_t each = 1; each <= highest_; ++each) {
    if (queues_[each].pool == id) queues_[each] = {};
  }
  emptied.next = emptied.begin;
  emptied.live = !destroy;
}

void Buffers::check_buffer_count(const abi::QueueSetup& setup) {
  uint32_t in_pool = setup.buffer_count;
  uint32_t on_path = setup.buffer_count;
  for (uint16_t id = 1; id <= highest_; ++id) {
    const Queue& other = queues_[id];
    if (other.pool != setup.pool) continue;
    in_pool += other.buffer_count;
    if (other.producer == setup.producer && other.consumer == setup.consumer) on_path += other.buffer_count;
  }
  const Pool& from = pool(setup.pool, setup.header);
  if (in_pool > from.buffer_limit) {
    core_.fail(Kind::Capacity, setup.header, "InitBuffer makes %u buffers, but this %s holds at most %u",
               in_pool, from.parent == 0 ? "TPipe" : "TBufPool", from.buffer_limit);
  }
  if (setup.producer != setup.consumer && on_path > kEventIds) {
    core_.warn(Kind::Capacity, setup.header,
               "queues from %s to %s now have %u buffers, but the hardware has events for %u",
               name_of(setup.producer), name_of(setup.consumer), on_path, kEventIds);
  }
}

template <class Table, class IsFree>
uint16_t Buffers::claim(Table& table, IsFree is_free, SourceLine source) {
  const auto entry = std::find_if(table.begin() + 1, table.end(), is_free);
  if (entry == table.end())
    core_.fail(Kind::Capacity, source, "more than %u buffers are live", kMaxBuffers - 1);
  const auto id = static_cast<uint16_t>(entry - table.begin());
  highest_ = std::max(highest_, id);
  return id;
}

uint16_t Buffers::create_queue(const abi::QueueSetup& setup) {
  core_.require_range(setup.header, "InitBuffer", "num", setup.buffer_count, 1, kBuffersPerPipe);
  check_buffer_count(setup);
  const uint64_t length = round_up(setup.length, kBlockBytes);
  const uint64_t pitch = round_up(length, alignment_of(setup.space));
  const uint64_t bytes = pitch * (setup.buffer_count - 1) + length;
  uint64_t address = setup.address;
  if (setup.address == abi::kAnyAddress) {
    address = take(setup.pool, setup.space, bytes, setup.header);
  } else {
    check_place("InitBuffer", setup.space, address, bytes, setup.header);
  }

  uint16_t id = setup.extend;
  if (id == 0) {
    id = claim(queues_, [](const Queue& each) { return each.pool == 0; }, setup.header);
    queues_[id] = {.pool = setup.pool,
                   .producer = setup.producer,
                   .consumer = setup.consumer,
                   .depth = setup.depth,
                   .source = setup.header};
  }
  Queue& created = queue(id);
  for (uint32_t count = 0; count < setup.buffer_count; ++count, address += pitch) {
    const uint16_t each = claim(buffers_, [](const Buffer& entry) { return entry.queue == 0; }, setup.header);
    buffers_[each] = {{address, static_cast<uint32_t>(length), setup.space, DType::Other, each}, id, each};
    if (created.buffer_count++ != 0) std::swap(buffers_[each].next, buffers_[created.last_allocated].next);
    created.last_allocated = each;
    core_.pipes.lower(queued_flag(each));
    core_.pipes.lower(freed_flag(each));
  }
  return id;
}

void Buffers::check_place(const char* api, Space space, uint64_t address, uint64_t bytes, SourceLine source) {
  const uint64_t capacity = core_.memory.capacity(space);
  if (capacity == 0) core_.fail(Kind::Parameter, source, "%s: this position is not on the chip", api);
  if (address % kBlockBytes != 0) {
    core_.fail(Kind::Misaligned, source, "%s: address 0x%lx in %s is not a multiple of 32 bytes", api,
               address, name_of(space));
  }
  if (address + bytes > capacity) {
    core_.fail(Kind::Capacity, source, "%s overflow: %s covers bytes %lu to %lu, but there are only %lu",
               name_of(space), api, address, address + bytes, capacity);
  }
  placed_[index_of(space)] = std::max(placed_[index_of(space)], address + bytes);
}

void Buffers::place(const abi::Placement& placement) {
  check_place("LocalTensor", placement.space, placement.address, placement.length, placement.header);
}

Operand Buffers::spare(Space space) const {
  uint64_t used = placed_[index_of(space)];
  for (const Pool& each : pools_) {
    if (each.live) used = std::max(used, each.next[index_of(space)]);
  }
  used = round_up(used, alignment_of(space));
  return {used, static_cast<uint32_t>(core_.memory.capacity(space) - used), space, DType::UInt8, 0};
}

namespace abi {

uint16_t ascendsim_pool_create(const PoolSetup* record) {
  return current_core().buffers.create_pool(*record);
}

void ascendsim_pool_reset(uint16_t pool, bool destroy, const char* file, uint32_t line) {
  Core& core = current_core();
  core.buffers.reset_pool(pool, destroy, {file, line});
  if (core.monitor != nullptr) core.monitor->reset_pool();
}

uint16_t ascendsim_queue_create(const QueueSetup* record) {
  return current_core().buffers.create_queue(*record);
}

uint16_t ascendsim_place_tensor(const Placement* record) {
  Core& core = current_core();
  core.buffers.place(*record);
  return core.monitor != nullptr ? core.monitor->place_tensor(*record) : 0;
}

Operand ascendsim_spare_memory(Space space) { return current_core().buffers.spare(space); }

void ascendsim_assume_defined(Operand scratch) {
  Core& core = current_core();
  if (core.monitor != nullptr && scratch.length != 0 &&
      scratch.address + scratch.length <= core.memory.capacity(scratch.space))
    core.monitor->assume_defined(scratch);
}

int32_t* ascendsim_buffer_tag(uint16_t buffer) { return &current_core().buffers.buffer(buffer).user_tag; }

}  // namespace abi
}  // namespace ascendsim
