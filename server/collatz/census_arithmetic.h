// What takes milliseconds to work out from a census, kept for the next call.
#pragma once

#include <memory>

#include "common/census/band.h"
#include "server/core/context.h"

namespace hailstone::collatz {

Census ChosenCensus(Context& context, const Census& kept, bool seeks_classes,
                    const CurveOptions& options);
std::shared_ptr<const LeastStarts> ExamplesOf(Context& context, const Census& census);
std::shared_ptr<const Band> BandOf(Context& context, CampaignId campaign);

}  // namespace hailstone::collatz
