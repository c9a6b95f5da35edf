/* Programs include this and use nothing of it. To print, call flexio_dev_print. */
#include <libflexio-dev/flexio_dev.h>
