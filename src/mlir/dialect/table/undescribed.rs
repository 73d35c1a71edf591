//! The names of the core operations that have no entry, so that a misspelled one can be told.

/// For each dialect: its other operations in MLIR 22, and those that only MLIR 14 to 21 have.
pub const UNDESCRIBED: [(&str, &str, &str); 12] = [
    ("affine", "", ""),
    ("arith", "", "addui_carry maxf minf"),
    ("cf", "", ""),
    ("func", "call_indirect", ""),
    (
        "gpu",
        "all_reduce alloc binary create_2to4_spmat create_bsr create_coo create_coo_aos \
         create_csc create_csr create_dn_tensor dealloc destroy_dn_tensor destroy_sp_mat \
         dynamic_shared_memory func host_register host_unregister launch_func memcpy memset printf \
         return rotate sddmm sddmm_buffer_size set_csr_pointers set_default_device shuffle \
         spgemm_copy spgemm_create_descr spgemm_destroy_descr spgemm_work_estimation_or_compute \
         spmat_get_size spmm spmm_buffer_size spmv spmv_buffer_size subgroup_broadcast \
         subgroup_mma_compute subgroup_mma_constant_matrix subgroup_mma_elementwise \
         subgroup_mma_extract_thread_local subgroup_mma_insert_thread_local \
         subgroup_reduce terminator wait \
         warp_execute_on_lane_0 yield",
        "module_end",
    ),
    ("index", "sizeof", ""),
    (
        "linalg",
        "conv_2d_nchw_fchw_q conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q \
         conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q \
         conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf_q depthwise_conv_1d_ncw_cw \
         depthwise_conv_1d_nwc_wcm depthwise_conv_2d_nhwc_hwc_q depthwise_conv_2d_nhwc_hwcm_q \
         depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm \
         div_unsigned fill_rng_2d pack pooling_ncw_max pooling_ncw_sum \
         pooling_ndhwc_max pooling_ndhwc_min pooling_ndhwc_sum pooling_nhwc_max_unsigned \
         pooling_nhwc_min_unsigned pooling_nwc_max pooling_nwc_max_unsigned pooling_nwc_min \
         pooling_nwc_min_unsigned pooling_nwc_sum quantized_batch_matmul quantized_matmul select \
         softmax unpack winograd_filter_transform winograd_input_transform \
         winograd_output_transform",
        "batch_matmul_transpose_a batch_matmul_transpose_b elemwise_binary elemwise_unary \
         init_tensor matmul_unsigned tiled_loop",
    ),
    ("math", "clampf fpowi sincos", "abs"),
    (
        "memref",
        "alloca_scope.return atomic_yield distinct_objects dma_start dma_wait \
         extract_strided_metadata prefetch",
        "tensor_store",
    ),
    ("scf", "", "foreach_thread foreach_thread.perform_concurrently"),
    ("tensor", "gather scatter", "pack unpack"),
    (
        "vector",
        "deinterleave outerproduct print scalable.extract \
         scalable.insert scan shuffle yield",
        "extract_map extractelement flat_transpose insert_map insertelement matrix_multiply \
         reshape warp_execute_on_lane_0",
    ),
];
