#pragma once

namespace hailstone::os {

// Lets a restarted server take its port at once, while a second server is still refused it.
void AllowRebinding(int socket);

void CloseSocket(int socket);

}  // namespace hailstone::os
