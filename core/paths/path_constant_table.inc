// Written by tools/path_constants.cc: gamma, then d = 2 to 5.
{1, {1, 1, 1, 1}},
{1.25, {1.069, 1.097, 1.132, 1.166}},  // Standard error at most 0.1%.
{1.5, {1.07, 1.094, 1.148, 1.205}},  // Standard error at most 0.1%.
{2, {1.035, 1.023, 1.088, 1.177}},  // Standard error at most 0.3%.
{2.5, {0.9941, 0.9228, 0.9921, 1.096}},  // Standard error at most 0.4%.
{3, {0.9584, 0.8233, 0.8865, 1.001}},  // Standard error at most 0.5%.
{4, {0.9099, 0.6478, 0.692, 0.8048}},  // Standard error at most 0.8%.
{5, {0.893, 0.5124, 0.5339, 0.6357}},  // Standard error at most 1.0%.
{6.5, {0.9061, 0.3656, 0.3595, 0.4417}},  // Standard error at most 1.8%.
{8, {0.9533, 0.2653, 0.243, 0.3051}},  // Standard error at most 2.7%.
