// The little of mlx5's direct verbs that needs neither firmware commands nor a doorbell page.
#include <infiniband/mlx5dv.h>

#include "runtime/verbs.h"

using namespace softdpa;
using namespace softdpa::runtime;

/// Libraries ask this before they drive the card's rings themselves, and fall back on plain verbs.
bool mlx5dv_is_supported(ibv_device*) {
  return false;
}

/// Every context takes the few DevX commands that there are.
ibv_context* mlx5dv_open_device(ibv_device* device, mlx5dv_context_attr*) {
  return ibv_open_device(device);
}

int mlx5dv_query_device(ibv_context* context, mlx5dv_context* attributes) {
  return verbs_errno([&] {
    function_of(context);
    required(attributes).version = 0;
    attributes->flags = MLX5DV_CONTEXT_FLAGS_CQE_V1;
    attributes->comp_mask = 0;
  });
}

ibv_cq_ex* mlx5dv_create_cq(ibv_context* context, ibv_cq_init_attr_ex* attributes,
                            mlx5dv_cq_init_attr* direct) {
  return verbs_pointer([&] {
    if (direct != nullptr && direct->comp_mask != 0)
      fail(Status::not_supported, "no mlx5 attribute is supported");
    return ibv_create_cq_ex(&required(context), attributes);
  });
}

ibv_qp* mlx5dv_create_qp(ibv_context* context, ibv_qp_init_attr_ex* attributes,
                         mlx5dv_qp_init_attr* direct) {
  return verbs_pointer([&] {
    if (direct != nullptr && direct->comp_mask != 0)
      fail(Status::not_supported, "no mlx5 attribute is supported");
    return ibv_create_qp_ex(&required(context), &required(attributes));
  });
}

int mlx5dv_init_obj(mlx5dv_obj* objects, u64 types) {
  return verbs_errno([&] {
    if (types != MLX5DV_OBJ_PD)
      fail(Status::not_supported, "only a protection domain can be opened up");
    required(required(objects).pd.out) = {.pdn = domain_of(objects->pd.in).number};
  });
}
