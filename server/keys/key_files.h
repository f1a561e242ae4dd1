// The files that issued join strings depend on, whether in a data folder or in a backup.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "common/status.h"

namespace hailstone {

// The authority's key and certificate, made once.
inline constexpr char kAuthorityFile[] = "authority.pem";
// That certificate alone, for other clients.
inline constexpr char kPublicAuthorityFile[] = "authority.crt";
// What `serve` last advertised: a join string without a token.
inline constexpr char kEndpointFile[] = "endpoint";
// In the reverse of the order in which they are first written.
inline constexpr std::array kKeyFileNames = {kEndpointFile, kPublicAuthorityFile, kAuthorityFile};

// Contents by name.
using KeyFiles = std::map<std::string, std::string>;

// Refuses an authority that is damaged, that is not the one which the other files name, or that is
// missing although it was used. The message starts with the file's name.
absl::Status CheckAuthority(const KeyFiles& files, bool tokens_were_issued);

// The names of the other files that are damaged. They can be written again, so nothing is lost.
std::vector<std::string> DamagedDerivedFiles(const KeyFiles& files);

}  // namespace hailstone
