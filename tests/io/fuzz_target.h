/* Feeds any bytes to the parsers of both formats. Aborts if one of their promises is broken. */
#ifndef TESTS_IO_FUZZ_TARGET_H
#define TESTS_IO_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns whether the bytes are a valid file. */
bool parse_file(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
