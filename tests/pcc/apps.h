#pragma once

#include "device/shared.h"

struct doca_pcc_app;
extern "C" doca_pcc_app *reaction_O0, *reaction_O2, *notification;
