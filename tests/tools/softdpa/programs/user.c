#include <doca_argp.h>
#include <doca_log.h>

DOCA_LOG_REGISTER(USER::MAIN);

int main(void) {
  if (strlen("string.h comes with doca_log.h") == 0) return 2;
  doca_log_backend_create_standard();
#ifdef DOCA_ARCH_DPU
  DOCA_LOG_INFO("built for the %s", "DPU");
#elif defined(DOCA_ARCH_HOST)
  DOCA_LOG_INFO("built for the host");
#endif
  DOCA_LOG_TRC("compiled out");
  DOCA_LOG_RATE_LIMIT_DBG("too verbose");
  return doca_argp_destroy() == DOCA_ERROR_BAD_STATE ? 0 : 1; /* line 16 */
}
