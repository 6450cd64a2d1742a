#pragma once

namespace graphinfo {

// With A the adjacency matrix, N = D^-1/2 A D^-1/2, and S the same of A + I, a
// layer of each is:
enum class Architecture {
  kGcn,         // S H W
  kSgc,         // S H, with weights only after the last.
  kChebNet,     // sum T_k(-N) H W_k, in Chebyshev polynomials
  kGln,         // As kSgc, with the weights in two factors.
  kAgnn,        // A mean over the neighbours, by softmax(beta cosine).
  kTagcn,       // sum N^k H W_k
  kStructural,  // As kTagcn, on what the two-hop neighbourhoods look like.
  kGae,         // As kGcn; a link's logit is the product of its ends' outputs.
  kVgae,        // The same, with Gaussian outputs.
};

}  // namespace graphinfo
