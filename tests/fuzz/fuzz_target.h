#pragma once

#include <cstddef>
#include <cstdint>

// The first byte chooses the number parser or a report, and the rest is its input. Throws if an
// invariant breaks.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
