/* The 16.16 arithmetic of dpaintrin.h. */
#include <dpaintrin.h>

/* The product of two numbers with 62 fraction bits. */
static uint64_t multiply(uint64_t a, uint64_t b) {
  return (uint64_t)((unsigned __int128)a * b >> 62);
}

uint32_t __dpa_fxp_rcp(uint32_t x) {
  return x <= 1 ? UINT32_MAX : (uint32_t)((UINT64_C(1) << 32) / x);
}

/* Squaring a number in [1, 2) doubles its logarithm, and so brings up the next bit of that. */
int32_t __dpa_fxp_log2(uint32_t x) {
  if (x == 0) return INT32_MIN;
  const int top = 31 - __builtin_clz(x);
  uint64_t mantissa = (uint64_t)x << (62 - top);
  int32_t result = top - 16;
  for (int bit = 0; bit < 16; ++bit) {
    mantissa = multiply(mantissa, mantissa);
    const int carry = (int)(mantissa >> 63);
    mantissa >>= carry;
    result = result * 2 + carry;
  }
  return result;
}

uint32_t __dpa_fxp_pow2(int32_t x) {
  /* 2^(1/2), 2^(1/4) and so on. */
  static const uint64_t roots[16] = {
      0x5a827999fcef3242, 0x4c1bf828c6dc54b7, 0x45cae0f1f545eb73, 0x42d561b3e6243d8a,
      0x4166c34c5615d0eb, 0x40b268f9de0183b9, 0x4058f6a7ecccd5b6, 0x402c6be96af2fb58,
      0x4016321b687027a8, 0x400b18178ba33b14, 0x40058bce410147e8, 0x4002c5d7bff71dae,
      0x400162e807ee7e5b, 0x4000b1730df6a524, 0x400058b9497b8151, 0x40002c5c955dd701};
  const int whole = x >> 16;
  if (whole >= 16) return UINT32_MAX;
  if (whole < -16) return 0;
  uint64_t mantissa = UINT64_C(1) << 62;
  for (int bit = 0; bit < 16; ++bit) {
    if (x & 0x8000 >> bit) mantissa = multiply(mantissa, roots[bit]);
  }
  return (uint32_t)(mantissa >> (62 - 16 - whole));
}
