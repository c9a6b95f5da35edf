/* With this folder on the include path, programs are built for the card's Arm side. */
#ifndef DOCA_ARCH_DPU
#define DOCA_ARCH_DPU 1
#endif
