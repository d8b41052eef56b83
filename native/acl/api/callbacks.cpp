// Host functions that run in stream order: on whichever thread runs the stream, or on a subscribed thread.
#include <pthread.h>

#include <cinttypes>
#include <condition_variable>
#include <map>

#include "acl/acl.h"
#include "acl/context.h"
#include "acl/host_checks.h"
#include "acl/immortal.h"

using namespace ascendsim::acl;
using ascendsim::format;

namespace {

struct Callback {
  aclrtCallback function;
  void* data;
  std::shared_ptr<Mark> done;
};

class Subscriptions {
 public:
  void add(uint64_t thread, const std::shared_ptr<Stream>& stream) {
    const std::lock_guard lock(mutex_);
    if (!thread_of_.emplace(stream, thread).second)
      refuse(ACL_ERROR_RT_STREAM_SUBSCRIBE, "stream has a subscriber already");
  }

  void remove(uint64_t thread, const std::shared_ptr<Stream>& stream) {
    const std::lock_guard lock(mutex_);
    const auto found = thread_of_.find(stream);
    if (found == thread_of_.end() || found->second != thread) {
      refuse(ACL_ERROR_RT_STREAM_SUBSCRIBE, "threadId %" PRIu64 " is not subscribed to the stream", thread);
    }
    thread_of_.erase(found);
  }

  uint64_t thread_of(const std::shared_ptr<Stream>& stream) {
    const std::lock_guard lock(mutex_);
    const auto found = thread_of_.find(stream);
    if (found == thread_of_.end())
      refuse(ACL_ERROR_RT_STREAM_NO_CB_REG, "stream has no subscriber: call aclrtSubscribeReport");
    return found->second;
  }

  void post(uint64_t thread, const Callback& callback) {
    const std::lock_guard lock(mutex_);
    due_[thread].push_back(callback);
    posted_.notify_all();
  }

  Callback take(uint64_t thread, int32_t timeout_ms) {
    if (timeout_ms == 0 || timeout_ms < kNoTimeout) {
      refuse(ACL_ERROR_RT_PARAM_INVALID, "timeout is %d: it must be positive, or -1", timeout_ms);
    }
    std::unique_lock lock(mutex_);
    std::deque<Callback>& due = due_[thread];
    const auto any = [&] { return !due.empty(); };
    if (timeout_ms == kNoTimeout) {
      posted_.wait(lock, any);
    } else if (!posted_.wait_for(lock, std::chrono::milliseconds(timeout_ms), any)) {
      throw Failure{ACL_ERROR_RT_REPORT_TIMEOUT, format("no callback was due within %d ms", timeout_ms),
                    true};
    }
    Callback callback = std::move(due.front());
    due.pop_front();
    return callback;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::map<std::shared_ptr<Stream>, uint64_t> thread_of_;
  std::map<uint64_t, std::deque<Callback>> due_;
};

Subscriptions& subscriptions() { return immortal<Subscriptions>(); }

}  // namespace

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
  return api_call(__func__, [&] {
    required(fn, "fn");
    stream_to_queue_on(stream)->submit([=] { call_host_function([&] { fn(args); }); });
  });
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return api_call(__func__, [&] { subscriptions().add(threadId, stream_to_watch(stream)); });
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return api_call(__func__, [&] { subscriptions().remove(threadId, stream_to_watch(stream)); });
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream) {
  return api_call(__func__, [&] {
    if (blockType != ACL_CALLBACK_BLOCK && blockType != ACL_CALLBACK_NO_BLOCK) {
      refuse(ACL_ERROR_INVALID_PARAM, "blockType %d is not an aclrtCallbackBlockType", blockType);
    }
    const Callback callback{required(fn, "fn"), userData, std::make_shared<Mark>()};
    const auto target = stream_to_queue_on(stream);
    const uint64_t thread = subscriptions().thread_of(target);
    target->submit([=] { call_host_function([&] { subscriptions().post(thread, callback); }); });
    if (blockType == ACL_CALLBACK_BLOCK) target->await(callback.done);
  });
}

aclError aclrtProcessReport(int32_t timeout) {
  return api_call(__func__, [&] {
    const Callback callback = subscriptions().take(pthread_self(), timeout);
    callback.function(callback.data);
    callback.done->reach_from_host();
  });
}
