// What the gRPC client and the gRPC server have in common.
#pragma once

#include <string>

namespace hailstone {

inline constexpr char kAuthorizationHeader[] = "authorization";
inline constexpr char kBearerPrefix[] = "Bearer ";

// A client pings when a call has heard nothing for this long. The server must allow as much.
inline constexpr int kClientKeepaliveMs = 10'000;

// Sends gRPC's own log to ours, at the debug level: what matters also comes back as a status.
void CaptureGrpcLog();

// Wraps a DER certificate, which is how a join string carries it, as gRPC wants it.
std::string CertificatePem(const std::string& der);

}  // namespace hailstone
