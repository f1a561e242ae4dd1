#include "os/socket.h"

#include <sys/socket.h>
#include <unistd.h>

namespace hailstone::os {

void AllowRebinding(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

void CloseSocket(int socket) {
  shutdown(socket, SHUT_RDWR);
  close(socket);
}

}  // namespace hailstone::os
