/* One lock for the few tables that all communicators of a process share. It is held only briefly,
 * and across fork, so that a child finds them whole. */
#ifndef PLAIT_PROCESS_LOCK_H
#define PLAIT_PROCESS_LOCK_H

void plait_process_lock(void);
void plait_process_unlock(void);

#endif
