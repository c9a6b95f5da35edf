"""Usage: softdpa run -- python3 count_lines.py build/libkernels.so FILE

Counts a file's lines on the DPA, through DOCA's C interface and ctypes.
"""

import ctypes
import sys
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

for library in "libdoca_common.so", "libdoca_dpa.so":
    ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
doca = ctypes.CDLL(None)  # It looks in both.
doca.doca_error_get_descr.restype = c_char_p


def call(name: str, *arguments: object) -> None:
    status = doca[name](*arguments)
    if status != 0:
        sys.exit(f"{name} failed: {doca.doca_error_get_descr(status).decode()}")


def open_first_device() -> c_void_p:
    devices, count, device = POINTER(c_void_p)(), c_uint32(), c_void_p()
    call("doca_devinfo_create_list", byref(devices), byref(count))
    call("doca_dev_open", c_void_p(devices[0]), byref(device))
    call("doca_devinfo_destroy_list", devices)
    return device


def count_lines(kernels: ctypes.CDLL, text: bytes) -> int:
    dpa, address, result = c_void_p(), c_uint64(), c_uint64()
    with ExitStack() as later:
        device = open_first_device()
        later.callback(call, "doca_dev_close", device)
        call("doca_dpa_create", device, byref(dpa))
        later.callback(call, "doca_dpa_destroy", dpa)
        call("doca_dpa_set_app", dpa, c_void_p.in_dll(kernels, "sample_app"))
        call("doca_dpa_start", dpa)

        call("doca_dpa_mem_alloc", dpa, c_size_t(len(text)), byref(address))
        later.callback(call, "doca_dpa_mem_free", dpa, address)
        call("doca_dpa_h2d_memcpy", dpa, address, text, c_size_t(len(text)))
        # The call is variadic, so each of the kernel's arguments must have its C type.
        arguments = address, c_uint64(len(text)), c_uint64(ord("\n"))
        call("doca_dpa_rpc", dpa, kernels.count_byte, byref(result), *arguments)
    return result.value


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        kernels = ctypes.CDLL(str(Path(sys.argv[1]).resolve()))
        text = Path(sys.argv[2]).read_bytes()
    except OSError as error:
        sys.exit(str(error))
    print(count_lines(kernels, text) if text else 0, "lines")


if __name__ == "__main__":
    main()
