#include "ether/devx.h"

#include <infiniband/mlx5dv.h>

#include "runtime/nic.h"
#include "runtime/verbs.h"

using namespace softdpa;
using namespace softdpa::runtime;

mlx5dv_devx_obj* mlx5dv_devx_obj_create(ibv_context* context, const void* in, size_t inlen,
                                        void* out, size_t outlen) {
  return verbs_pointer([&]() -> mlx5dv_devx_obj* {
    return ether::DevxObject::create(runtime::nic(), function_of(context),
                                     {&required(static_cast<const u8*>(in)), inlen},
                                     {&required(static_cast<u8*>(out)), outlen})
        .release();
  });
}

int mlx5dv_devx_obj_query(mlx5dv_devx_obj* obj, const void* in, size_t inlen, void* out,
                          size_t outlen) {
  return verbs_errno([&] {
    live(obj).query({&required(static_cast<const u8*>(in)), inlen},
                    {&required(static_cast<u8*>(out)), outlen});
  });
}

int mlx5dv_devx_obj_destroy(mlx5dv_devx_obj* obj) {
  return verbs_errno([&] {
    if (!live(obj).made_by_command)
      fail(Status::invalid_value, "the object is part of another, and goes with that");
    delete &live(obj);
  });
}
