/* The path by which Flex IO programs include the DPA's C library. */
#include <stdlib.h>
