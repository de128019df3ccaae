/* For other code that copies the lists of irregular axes and tilings. */
#ifndef PLAIT_CUTS_H
#define PLAIT_CUTS_H

#include <plait/base.h>

/* The one fault that is reported as PLAIT_ERR_MEMORY. */
plait_fault plait_no_memory_fault(void);

#endif
