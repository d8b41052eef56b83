#include "acl/records.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <ctime>
#include <mutex>

#include "acl/console.h"
#include "acl/environment.h"
#include "acl/immortal.h"
#include "acl/json.h"
#include "machine/names.h"
#include "machine/settings.h"

namespace ascendsim::acl {
namespace {

constexpr uint64_t kFormat = 1;

// Unbuffered, so that a crash loses nothing and a fork repeats nothing.
class RecordFile {
 public:
  RecordFile() {
    pthread_atfork([] { immortal<RecordFile>().mutex_.lock(); },
                   [] { immortal<RecordFile>().mutex_.unlock(); },
                   [] { immortal<RecordFile>().restart_in_child(); });
  }

  void append(const char* type, const std::string& body) {
    const std::string line = JsonObject().number("format", kFormat).json(type, body).str() + "\n";
    const std::lock_guard lock(mutex_);
    if (broken_) return;
    if (descriptor_ < 0) descriptor_ = create();
    if (descriptor_ >= 0 && write_all(line)) return;
    broken_ = true;
    say_once(format("cannot write run records in '%s': %s", environment().run_folder.c_str(),
                    std::strerror(errno)));
  }

 private:
  // Names sort by the time of each process's first record.
  static int create() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    const std::string path = format("%s/%011" PRId64 "%09ld-%d.jsonl", environment().run_folder.c_str(),
                                    int64_t{now.tv_sec}, now.tv_nsec, getpid());
    return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  }

  bool write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
      if (written < 0) return false;
      bytes.remove_prefix(written);
    }
    return true;
  }

  void restart_in_child() {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = -1;
    mutex_.unlock();
  }

  std::mutex mutex_;
  int descriptor_ = -1;
  bool broken_ = false;
};

const char* core_type_of(abi::CoreMix mix) {
  if (mix == abi::CoreMix::Vector) return "vector";
  return mix == abi::CoreMix::Cube ? "cube" : "mixed";
}

std::string tally_json(const Tally& tally) {
  JsonObject instructions;
  for (size_t pipe = 0; pipe < tally.instructions.size(); ++pipe) {
    const uint64_t count = tally.instructions[pipe];
    if (count != 0) instructions.number(name_of(static_cast<Pipe>(pipe)), count);
  }
  return JsonObject()
      .json("instructions", instructions.str())
      .number("gm_bytes_read", tally.gm_bytes_read)
      .number("gm_bytes_written", tally.gm_bytes_written)
      .str();
}

}  // namespace

void record_launch(const Launch& launch, bool failed, const Tally* tally) {
  if (environment().run_folder.empty()) return;
  JsonObject record;
  record.text("kernel", launch.kernel->name)
      .number("block_dim", launch.block_dim)
      .text("core_type", core_type_of(launch.kernel->mix))
      .text("chip", settings().chip->name)
      .flag("failed", failed)
      .flag("checked", settings().check);
  if (tally != nullptr) record.json("counts", tally_json(*tally));
  immortal<RecordFile>().append("launch", record.str());
}

void record_finding(const Finding& finding, std::string_view kernel) {
  if (!environment().run_folder.empty())
    immortal<RecordFile>().append("finding", finding_json(finding, kernel));
}

}  // namespace ascendsim::acl
