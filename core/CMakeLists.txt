add_compile_options($<$<CONFIG:Release>:-O3>)
graphinfo_precompile(core_headers)

graphinfo_folder(core/base
  SOURCES buffer.cc checks.cc columns.cc context.cc order.cc
          power_mean.cc random.cc special.cc
  PUBLIC absl::function_ref absl::status absl::statusor absl::strings
  PRIVATE hwy::hwy hwy::hwy_contrib TBB::tbb)
target_include_directories(core_base SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
if(GRAPHINFO_SANITIZE STREQUAL thread)
  target_compile_definitions(core_base PRIVATE GRAPHINFO_PLAIN_THREADS)
endif()
# Each target costs build time, and every CPU with SSSE3 still in use has SSE4.
target_compile_definitions(core_base PUBLIC HWY_DISABLED_TARGETS=HWY_SSSE3)

graphinfo_folder(core/linalg
  SOURCES blas_turn.cc decompositions.cc dense.cc ellipsoid.cc lanczos.cc
          mixture_round.cc narrow.cc products.cc quadrature.cc sparse.cc
          subspace.cc vectors.cc whitening.cc
  PUBLIC core_base
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> hwy::hwy ${CMAKE_DL_LIBS})
cmake_path(GET OPENBLAS_LIBRARY PARENT_PATH openblas_folder)
set_source_files_properties(linalg/blas_turn.cc PROPERTIES
  COMPILE_DEFINITIONS OPENBLAS_FOLDER="${openblas_folder}")
target_include_directories(core_linalg SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})

graphinfo_folder(core/spatial
  SOURCES ball_count.cc boruvka.cc kd_tree.cc lane_search.cc leaf_bounds.cc
          neighbors.cc spanning_tree.cc tile_search.cc tree_search.cc
  PUBLIC core_base
  PRIVATE absl::inlined_vector hwy::hwy)

graphinfo_folder(core/graph
  SOURCES bit_graph.cc canonical.cc components.cc edge_list.cc filter.cc
          fourier.cc graph.cc operators.cc spectrum.cc walk.cc
  PUBLIC core_linalg)

graphinfo_folder(core/models
  SOURCES distribution.cc edge_sampler.cc gaussian_mixture.cc graph_model.cc
  PUBLIC core_graph
  PRIVATE absl::inlined_vector core_spatial)
target_include_directories(core_models SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})

graphinfo_folder(core/information
  SOURCES ball_divergence.cc ball_ensemble.cc ball_entropy.cc broken_lines.cc
          canonical.cc class_view.cc common_grid.cc count_divergence.cc
          edge_counts.cc entropy.cc entropy_sum.cc exact_relations.cc fisher.cc
          gaussianize.cc jumps.cc ksg.cc labels.cc levels.cc
          local_trend.cc model_information.cc
          mst_constant.cc mutual_information.cc neighbor_vote.cc order_gap.cc
          pair_reference.cc paired_sample.cc performance.cc persistence.cc
          pooled_sample.cc posterior.cc
          rank_features.cc rank_scores.cc reference.cc renyi_divergence.cc
          replicates.cc
          residuals.cc sampling_error.cc separability.cc shuffles.cc
          simulated_bias.cc straighten.cc supports.cc ties.cc twins.cc
          two_sample.cc unpaired_graphs.cc unround.cc wiggles.cc
  PUBLIC core_spatial
  PRIVATE core_linalg core_models)

graphinfo_folder(core/paths
  SOURCES box_terrain.cc dijkstra.cc eikonal.cc fast_marching.cc grid.cc
          grid_density.cc medium.cc pair_filter.cc path_constant.cc
          point_graph.cc
          shortcuts.cc shortest_path.cc simplex.cc simplex_terrain.cc terrain.cc
          tiling.cc time_field.cc upwind.cc
  PUBLIC absl::inlined_vector core_spatial
  PRIVATE absl::flat_hash_map hwy::hwy)

graphinfo_folder(core/graphon
  SOURCES block_counts.cc block_fit.cc block_moves.cc block_search.cc
          block_sweep.cc clustering.cc covariates.cc goodness_of_fit.cc
          graphon.cc hard_blocks.cc logistic_fit.cc motif.cc motif_chances.cc
          motif_counts.cc pair_table.cc smoothing.cc surface.cc
  PUBLIC core_models
  PRIVATE hwy::hwy)

graphinfo_folder(core/comparison
  SOURCES alignment.cc assignment.cc collection.cc cut_distance.cc cut_norm.cc
          dependence.cc embedding.cc graph_points.cc isomap.cc node_union.cc
          recovery.cc registration.cc retrieval.cc signatures.cc similarity.cc
          soft_pairs.cc von_neumann.cc walk_entropy.cc
  PUBLIC core_graphon core_information
  PRIVATE absl::flat_hash_map hwy::hwy)

graphinfo_folder(core/gcn
  SOURCES activation.cc capacity.cc degree_twin.cc depth_advice.cc
          depth_profile.cc discriminant.cc embedding.cc gaussian_factor.cc
          gnn_limit.cc
          gnn_stability.cc graph_tests.cc mixing.cc network.cc population.cc
          probe.cc profiles.cc space.cc topology.cc
  PUBLIC core_models
  PRIVATE absl::str_format)

graphinfo_folder(core/training
  SOURCES attention.cc features.cc fit.cc graphs.cc kernels.cc links.cc model.cc
          molecules.cc node_network.cc nodes.cc parameters.cc sampling.cc
          sides.cc stack.cc tape.cc targets.cc
  PUBLIC core_gcn
  PRIVATE absl::flat_hash_map absl::flat_hash_set hwy::hwy)
