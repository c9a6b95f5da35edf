/* DCQCN as a program. The algorithm is in a header because the internal slot runs it too. */
#include "dcqcn.h"

#define ALGORITHM dcqcn
#define REACT dcqcn_react
#include "../common/entry_points.h"
