# Prints the tables of tables.h as C, so that the compiler works out each value, size and offset.

function print_field(owner, i,   field, element) {
    field = "((" owner " *)0)->" name[owner, i]
    element = field (is_list[owner, i] ? "[0]" : "")
    printf "    {\"%s\", \"%s\", KIND_%s, %s, offsetof(%s, %s),\n", name[owner, i], base[owner, i],
        kind_of(owner, i), stars[owner, i] ? "true" : "false", owner, name[owner, i]
    printf "     %s, %s},\n", stars[owner, i] ? "sizeof(void *)" : "sizeof " element,
        is_list[owner, i] ? "sizeof " field " / sizeof " element : 0
}

# Fortran ignores case, so a constant that is spelt like a call or a type gets its enum's name.
function fortran_name(constant,   lower) {
    lower = tolower(constant)
    return lower in member_count ? toupper(enum_of[constant]) substr(constant, 6) : constant
}

END {
    print "#include \"common/api.h\"\n#include \"common/tables.h\"\n"
    print "const constant binding_constants[] = {"
    for (i = 1; i <= constant_count; i++)
        printf "    {\"%s\", \"%s\", %s},\n", constants[i], fortran_name(constants[i]), constants[i]
    print "    {0}};"
    for (s = 1; s <= struct_count; s++) {
        printf "static const field fields_of_%s[] = {\n", structs[s]
        for (i = 1; i <= member_count[structs[s]]; i++) print_field(structs[s], i)
        print "    {0}};"
    }
    print "const record binding_records[] = {"
    for (s = 1; s <= struct_count; s++)
        printf "    {\"%s\", sizeof(%s), %s, fields_of_%s},\n", structs[s], structs[s],
            has_private[structs[s]] ? "true" : "false", structs[s]
    print "    {0}};"
}
