/* What must hold for any text that is given to the command, for both kinds of fuzzing. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

typedef enum { REFUSED, READ, EXPLAINED, OUTCOMES } outcome;

/* One layout, or two with a bar between them. Sets *flaw to what went wrong, or to NULL. */
outcome try_text(char *text, const char **flaw);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
