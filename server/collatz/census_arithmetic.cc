#include "server/collatz/census_arithmetic.h"

#include "absl/strings/str_cat.h"
#include "common/collatz/codec.h"

namespace hailstone::collatz {
namespace {

std::string KeyOf(const Census& census) {
  return absl::StrCat(NameOf(census.steps), " ", census.ceiling_height, " ",
                      ToDecimal(census.reach), " ", ToProto(census.curve).SerializeAsString());
}

}  // namespace

Census ChosenCensus(Context& context, const Census& kept, bool seeks_classes,
                    const CurveOptions& options) {
  return *context.arithmetic.Get<Census>(
      absl::StrCat("census ", seeks_classes, " ", options.lift, " ", KeyOf(kept)),
      [&] { return [=] { return ChooseCensus(kept, seeks_classes, options); }; });
}

std::shared_ptr<const LeastStarts> ExamplesOf(Context& context, const Census& census) {
  return context.arithmetic.Get<LeastStarts>(
      absl::StrCat("examples ", NameOf(census.steps), " ", ToDecimal(census.reach)), [&] {
        return [census, options = context.policy.curve] {
          return FindExamples(census.steps, census.reach, options);
        };
      });
}

std::shared_ptr<const Band> BandOf(Context& context, CampaignId campaign) {
  const Census census = context.ledger.censuses.Load(campaign).value().Walked();
  return context.arithmetic.Get<Band>("band " + KeyOf(census),
                                      [&] { return [census] { return Band(census); }; });
}

}  // namespace hailstone::collatz
