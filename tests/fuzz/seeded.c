/* Feeds the fuzzer's target seeded bytes, so that it runs with any compiler and on every change. */
#include "engine/dice.h"
#include "fuzz/input.h"

static void random_bytes_break_nothing(void **state)
{
    (void)state;
    uint64_t dice = 8;
    for (int i = 0; i < 20000; i++) {
        uint8_t bytes[256];
        for (size_t k = 0; k < sizeof bytes; k++)
            bytes[k] = (uint8_t)roll(&dice, 0, 255);
        LLVMFuzzerTestOneInput(bytes, sizeof bytes);
    }
    assert_true(moves_planned > 15000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_bytes_break_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
