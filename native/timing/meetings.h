// When the signals between cores arrive. The machine may pass a signal on before or after its time is known.
#pragma once
#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "machine/monitor.h"
#include "timing/costs.h"

namespace ascendsim::timing {

class Meetings {
 public:
  void clear();

  void signal(Meeting meeting, Cycles time);
  // Takes the oldest signal there. Without one, `core` is put in `woken` when one comes.
  std::optional<Cycles> await(Meeting meeting, uint32_t core);
  // The latest of the next signals at `from` arrives at each of `to`.
  void relay(const std::vector<Meeting>& from, std::vector<Meeting> to);

  std::vector<uint32_t> woken;

 private:
  struct Gate {
    size_t missing;
    Cycles time;
    std::vector<Meeting> to;
  };
  struct Point {
    std::deque<Cycles> times;
    std::deque<std::shared_ptr<Gate>> gates;
    std::vector<uint32_t> waiting;
  };

  void pass(Gate& gate, Cycles time);

  std::unordered_map<Meeting, Point> points_;
};

}  // namespace ascendsim::timing
