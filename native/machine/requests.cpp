#include "machine/requests.h"

#include <algorithm>
#include <cstring>

#include "machine/core.h"

namespace ascendsim {
namespace {

using Wish = Mailbox::Wish;

// A vector core that is this far ahead of its cube core waits, which bounds the queues.
constexpr size_t kQueueLength = 32;

uint32_t clients_of(abi::CoreMix mix) {
  return mix == abi::CoreMix::Cube ? 0 : mix == abi::CoreMix::OneCubeTwoVectors ? 2 : 1;
}

// The first of `clients` that has a request waiting, counting from the one after the last served.
uint32_t next_client(const Desk& desk, uint64_t clients) {
  for (uint32_t turn = 1; turn <= kMaxClients; ++turn) {
    const uint32_t client = (desk.last_client + turn) % kMaxClients;
    if ((clients >> client & 1) != 0 && !desk.incoming[client].empty()) return client;
  }
  return kMaxClients;
}

void wake_if_served(Core& core) {
  const Desk& desk = core.mailbox.desk;
  const auto& [wish, value, api, source] = core.mailbox.wait;
  if (core.status != Core::Status::Blocked) return;
  if ((wish == Wish::Request && next_client(desk, value) != kMaxClients) ||
      (wish == Wish::Reply && desk.replies_received[value] != 0) ||
      (wish == Wish::QueueRoom && desk.outgoing.size() < kQueueLength)) {
    core.status = Core::Status::Ready;
  }
}

// Each client has one meeting point for its requests, and one for each channel of replies.
constexpr uint32_t kRequestLane = abi::kReplyChannels;

void note(Core& core, SyncSide side, const char* api, Pipe pipe, uint32_t client, uint32_t lane,
          SourceLine source) {
  const uint64_t meeting = uint64_t{1} << 63 | core.assignment.group << 16 | client << 8 | lane;
  note_meeting(core, side, api, pipe, meeting, source);
}

}  // namespace

void deliver_requests(std::span<Core* const> cores) {
  if (!cores.front()->is_cube() || cores.back()->is_cube()) return;
  const uint32_t groups = cores.front()->assignment.group_count;
  const uint32_t per_group = cores.back()->assignment.sub_block_count;
  for (uint32_t group = 0; group < groups; ++group) {
    Desk& server = cores[group]->mailbox.desk;
    const auto clients = cores.subspan(groups + group * per_group, per_group);
    for (const auto& [client, channel] : server.replies_sent)
      ++clients[client]->mailbox.desk.replies_received[channel];
    server.replies_sent.clear();
    for (uint32_t client = 0; client < per_group; ++client) {
      auto& from = clients[client]->mailbox.desk.outgoing;
      auto& to = server.incoming[client];
      if (!from.empty() && to.size() < kQueueLength) {
        to.insert(to.end(), from.begin(), from.end());
        from.clear();
      }
      wake_if_served(*clients[client]);
    }
    wake_if_served(*cores[group]);
  }
}

namespace abi {

Seat ascendsim_seat() {
  const Core& core = current_core();
  const CoreMix mix = core.launch->kernel->mix;
  const uint32_t clients = clients_of(mix);
  return {static_cast<uint16_t>(core.assignment.group * clients + core.assignment.sub_block),
          static_cast<uint16_t>(core.assignment.group_count * clients), static_cast<uint16_t>(clients),
          mix != CoreMix::Vector};
}

void ascendsim_request_send(const RequestTransfer* record) {
  Core& core = current_core();
  const SourceLine source = record->header;
  core.require_range(source, record->api, "the size of a request", record->size, 0, kMaxRequestBytes);
  core.step(source);
  if (core.mailbox.desk.outgoing.size() >= kQueueLength)
    wait_for(core, {Wish::QueueRoom, 0, record->api, source});
  Desk::Request request{};
  std::memcpy(request.data(), record->bytes, record->size);
  core.pipes.in_turn(Pipe::MTE3, [&core, request, source, api = record->api] {
    note(core, SyncSide::Signal, api, Pipe::MTE3, core.assignment.sub_block, kRequestLane, source);
    core.mailbox.desk.outgoing.push_back(request);
  });
}

uint32_t ascendsim_request_take(const RequestTransfer* record) {
  Core& core = current_core();
  Desk& desk = core.mailbox.desk;
  const SourceLine source = record->header;
  core.require_range(source, record->api, "the size of a request", record->size, 0, kMaxRequestBytes);
  core.step(source);
  if (next_client(desk, record->clients) == kMaxClients)
    wait_for(core, {Wish::Request, record->clients, record->api, source});
  const uint32_t client = desk.last_client = next_client(desk, record->clients);
  std::memcpy(record->bytes, desk.incoming[client].front().data(), record->size);
  desk.incoming[client].erase(desk.incoming[client].begin());
  note(core, SyncSide::Await, record->api, Pipe::S, client, kRequestLane, source);
  return client;
}

void ascendsim_reply_send(const Reply* record) {
  Core& core = current_core();
  const SourceLine source = record->header;
  core.require_range(source, record->api, "the channel", record->channel, 0, kReplyChannels - 1);
  core.require_range(source, record->api, "the client", record->client, 0,
                     int64_t{clients_of(core.launch->kernel->mix)} - 1);
  core.step(source);
  core.pipes.in_turn(record->pipe, [&core, reply = *record] {
    note(core, SyncSide::Signal, reply.api, reply.pipe, reply.client, reply.channel, reply.header);
    core.mailbox.desk.replies_sent.push_back({reply.client, reply.channel});
  });
}

void ascendsim_reply_await(const Reply* record) {
  Core& core = current_core();
  const SourceLine source = record->header;
  core.require_range(source, record->api, "the channel", record->channel, 0, kReplyChannels - 1);
  core.step(source);
  uint32_t& received = core.mailbox.desk.replies_received[record->channel];
  if (received == 0) {
    core.pipes.finish(Pipe::MTE3, source);  // or else the request has not left
    wait_for(core, {Wish::Reply, record->channel, record->api, source});
  }
  --received;
  note(core, SyncSide::Await, record->api, Pipe::S, core.assignment.sub_block, record->channel, source);
}

void* ascendsim_core_notes() { return current_core().scalar.notes.data(); }

}  // namespace abi
}  // namespace ascendsim
