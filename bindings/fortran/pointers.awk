# Prints one of the two parts of pointers.f90.in, as `part` says, once for each element type.

/^! ----/ { section++ }
section + 1 == part { text = text $0 "\n" }

END {
    count = split("float real(c_float) double real(c_double) " \
        "complex_float complex(c_float_complex) complex_double complex(c_double_complex) " \
        "int32 integer(c_int32_t) int64 integer(c_int64_t) byte integer(c_int8_t)", words, " ")
    for (i = 1; i < count; i += 2) {
        typed = text
        gsub(/@name@/, words[i], typed)
        gsub(/@type@/, words[i + 1], typed)
        printf "%s", typed
    }
}
