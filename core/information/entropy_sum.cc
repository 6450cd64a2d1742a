#include "core/information/entropy_sum.h"

#include "core/base/columns.h"

namespace graphinfo {

absl::StatusOr<EntropySum> EntropySum::Fit(const Points& x,
                                           std::vector<Term> terms,
                                           const NeighborOptions& neighbors,
                                           uint64_t seed,
                                           const Context& context) {
  std::erase_if(terms, [](const Term& term) { return term.columns.empty(); });
  EntropySum sum;
  sum.references_.resize(terms.size());
  sum.entropies_.resize(terms.size());
  RETURN_IF_ERROR(context.ParallelTry(terms.size(), [&](size_t t) {
    ASSIGN_OR_RETURN(const Matrix<double> part,
                     SelectColumns(x, terms[t].columns, context));
    ASSIGN_OR_RETURN(sum.references_[t],
                     Reference::Choose(part, neighbors, seed + t, context));
    ASSIGN_OR_RETURN(sum.entropies_[t],
                     sum.references_[t].Entropy(part, context));
    return absl::OkStatus();
  }));
  for (size_t t = 0; t < terms.size(); ++t) {
    const Reference::Calibrated& entropy = sum.entropies_[t];
    sum.total_.value += terms[t].sign * entropy.value;
    sum.total_.bias += terms[t].sign * entropy.bias;
    sum.total_.bias_variance += entropy.bias_variance;
    sum.total_.misfit += terms[t].sign * entropy.misfit;
  }
  sum.terms_ = std::move(terms);
  return sum;
}

std::string EntropySum::Describe() const {
  std::string text;
  for (size_t t = 0; t < terms_.size(); ++t) {
    absl::StrAppend(
        &text, t > 0 ? "; " : "",
        terms_[t].name.empty() ? "" : "for " + terms_[t].name + ": ",
        references_[t].Describe());
  }
  return text;
}

absl::StatusOr<double> EntropySum::Raw(const Points& x,
                                       const Context& context) const {
  double sum = 0;
  for (size_t t = 0; t < terms_.size(); ++t) {
    ASSIGN_OR_RETURN(const Matrix<double> part,
                     SelectColumns(x, terms_[t].columns, context));
    ASSIGN_OR_RETURN(const double entropy,
                     references_[t].RawEntropy(part, context));
    sum += terms_[t].sign * entropy;
  }
  return sum;
}

}  // namespace graphinfo
