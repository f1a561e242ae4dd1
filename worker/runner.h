// What the lease loop asks of a job kind.
#pragma once

#include "common/status.h"
#include "hailstone/v1/worker.pb.h"

namespace hailstone {

// A runner's way back to whoever started it. Called on the thread that called Run.
class RunControl {
 public:
  virtual ~RunControl() = default;

  // Asked between kernel launches; false means stop now.
  virtual bool KeepGoing() = 0;

  // Whether KeepGoing may sleep to keep a duty cycle, in which case no launch should be in flight
  // when it is asked.
  virtual bool Rests() const { return false; }

  // Takes the next piece: it starts where the last one ended, and holds at most
  // kMaxFindingsPerReport findings.
  virtual void Publish(v1::Progress progress) = 0;

  // The host has repeated this many more random pieces of the device's work, and found them right.
  virtual void NoteSpotChecks(uint32_t /*passed*/) {}
};

// Runs one family of jobs on one device.
class Runner {
 public:
  virtual ~Runner() = default;

  // Known-answer work. An error means that the device must not be used.
  virtual absl::Status SelfTest() = 0;

  // Builds what a lease will need. May be called on another thread while Run is busy.
  virtual void Prepare(const v1::Lease& /*lease*/) {}

  // Works through the lease until it ends or `control` says stop. kFailedPrecondition or
  // kInvalidArgument declines this work, with the reason; any other error is the device's failure.
  // Here and in SelfTest, kDataLoss means that the device gave wrong results; other failures may
  // pass.
  virtual absl::Status Run(const v1::Lease& lease, RunControl& control) = 0;
};

}  // namespace hailstone
