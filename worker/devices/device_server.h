// The inside of a device's process (see device_process.h).
#pragma once

namespace hailstone {

// When this is the program's only argument, `main` must call ServeDevice.
inline constexpr char kDeviceProcessArgument[] = "--as-device-process";

// Does what the parent asks, and exits as soon as the parent has gone.
[[noreturn]] void ServeDevice();

}  // namespace hailstone
