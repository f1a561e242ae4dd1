#pragma once

#include <functional>
#include <memory>

#include "rpc/address_book.h"
#include "rpc/client.h"

namespace hailstone {

using Dialler = std::function<std::unique_ptr<WorkerClient>(const Address&)>;

// A client that finds the coordinator at any address of the book, and notes there the moves that
// it is told of. The book must outlive it. It takes one call at a time.
std::unique_ptr<WorkerClient> MakeMovingClient(AddressBook& book, Dialler dial);

}  // namespace hailstone
