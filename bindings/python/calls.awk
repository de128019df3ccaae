# Prints the table of calls.h as C, or with stub=1 the types of the module _core, for mypy.

function short_name(call) {
    sub(/^plait_/, "", call)
    return call
}

# A pointer to a pointer is an output that is an address, as is any result that is a pointer.
function slot_of(call, i,   levels, type) {
    levels = stars[call, i] - (i > 0)
    if (levels > 0) type = base[call, i] == "char" && i == 0 ? "CHAR" : "HANDLE"
    else type = kind_of(call, i) ~ /HANDLE|CHAR/ ? "VOID" : kind_of(call, i)
    return sprintf("{KIND_%s, %s, %s}", type, i && stars[call, i] ? "true" : "false",
        type == "STRUCT" ? "sizeof(" base[call, i] ")" : 0)
}

# ISO C converts between the addresses of data and of functions only by way of an integer.
function cast_for(call, i) {
    if (!stars[call, i]) return "*(" base[call, i] " *)"
    return base[call, i] ~ /^plait_/ && !(base[call, i] in kind) ? "(" base[call, i] " *)(uintptr_t)" : ""
}

function print_caller(call,   i, list, result) {
    for (i = 1; i <= member_count[call]; i++)
        list = list (i > 1 ? ", " : "") cast_for(call, i) "at[" i "]"
    if (stars[call, 0]) result = "*(const void **)at[0] = "
    else result = base[call, 0] == "void" ? "(void)at;\n    " : "*(" base[call, 0] " *)at[0] = "
    printf "static void call_%s(void *const *at)\n{\n    %s%s(%s);\n}\n", call, result, call, list
}

function print_table(   c, i, slots) {
    print "#include \"python/calls.h\"\n\n#include \"common/api.h\"\n"
    for (c = 1; c <= call_count; c++) print_caller(calls[c])
    print "const call binding_calls[] = {"
    for (c = 1; c <= call_count; c++) {
        slots = slot_of(calls[c], 0)
        for (i = 1; i <= member_count[calls[c]]; i++) slots = slots ", " slot_of(calls[c], i)
        printf "    {\"%s\", call_%s, %d, (const slot[]){%s}},\n", short_name(calls[c]), calls[c],
            member_count[calls[c]], slots
    }
    print "    {0}};"
}

function annotation(call, i) {
    if (!stars[call, i]) return python_type[kind_of(call, i)]
    return i ? "object" : base[call, i] == "char" ? "str" : "int"
}

function print_stub(   pairs, count, c, i, list) {
    count = split("VOID None STATUS Any BOOL bool INT int INT64 int REAL float COMPLEX _Complex " \
        "COMM int FILE int STRUCT bytes", pairs, " ")
    for (i = 1; i < count; i += 2) python_type[pairs[i]] = pairs[i + 1]
    for (i = 1; i <= constant_count; i++) print constants[i] ": int"
    for (c = 1; c <= call_count; c++) {
        list = ""
        for (i = 1; i <= member_count[calls[c]]; i++)
            list = list name[calls[c], i] "_: " annotation(calls[c], i) ", "
        printf "def %s(%s) -> %s: ...\n", short_name(calls[c]), list (list ? "/" : ""),
            annotation(calls[c], 0)
    }
}

END {
    if (stub) print_stub()
    else print_table()
}
