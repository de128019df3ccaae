# Prints one part of the module, as `part` says:
#
#   handles     a type for each of C's handles
#   interfaces  an interface c_NAME for each call plait_NAME, and the list of public procedures
#   procedures  a procedure for each call whose arguments follow the rules below
#
# What the Fortran on the standard input defines is left to it.

BEGIN {
    # These int64_t count from 1 in Fortran.
    INDEX = "^((local_|global_)?(row|col)|first|index|failed_at)$"
    # Pointers with these names are single outputs. Other pointers to numbers may be lists.
    OUTPUT = "^(done|dot|norm|trace|reciprocal)$"
    OPTIONAL_OUTPUT = "^(failed_at|found)$"
    # These are optional and come last, unless a required input follows them.
    split("align row_align col_align first_row first_col first_part offset", names, " ")
    for (i in names) default_of[names[i]] = "0"
    default_of["owner_row"] = default_of["owner_col"] = "PLAIT_ALL"
    default_of["order"] = "PLAIT_COL_MAJOR"

    c_type["BOOL"] = "logical(c_bool)"
    c_type["INT"] = c_type["STATUS"] = "integer(c_int)"
    c_type["INT64"] = "integer(c_int64_t)"
    c_type["REAL"] = "real(c_double)"
    c_type["COMPLEX"] = "complex(c_double_complex)"
    c_type["COMM"] = "integer(comm_kind)"
    c_type["FILE"] = "integer(file_kind)"
    NEXT = ", &\n    "
}

FILENAME !~ /\.i$/ && match($0, /^ *(([a-z_()]+ )*(subroutine|function)|type, bind\(C\), public ::) plait_[a-z0-9_]+/) {
    written[last_word(substr($0, 1, RLENGTH))] = $1 != "type,"
}

function c_name(call) {
    return call ~ /^plait_/ ? "c" substr(call, 6) : call
}

function declared_in_c(call, i) {
    if (stars[call, i]) return "type(c_ptr)"
    return kind_of(call, i) == "STRUCT" ? "type(" base[call, i] ")" : c_type[kind_of(call, i)]
}

function returns_nothing(call) {
    return base[call, 0] == "void" && !stars[call, 0]
}

# A query can stand in the bounds of an automatic array.
function prefix_of(call,   i) {
    for (i = 0; i <= member_count[call]; i++)
        if (stars[call, i] && !(i && is_const[call, i] && kind_of(call, i) == "HANDLE")) return ""
    return kind_of(call, 0) ~ /^(INT|INT64|BOOL)$/ ? "pure " : ""
}

function print_interface(call,   i, list, form) {
    for (i = 1; i <= member_count[call]; i++) list = list (i > 1 ? ", " : "") "p" i
    form = returns_nothing(call) ? "subroutine" : "function"
    printf "%s%s %s(%s) &\n    bind(C, name='%s')\n    import\n", prefix_of(call), form,
        c_name(call), list, call
    if (form == "function") printf "    %s :: %s\n", declared_in_c(call, 0), c_name(call)
    for (i = 1; i <= member_count[call]; i++)
        printf "    %s, value :: p%d\n", declared_in_c(call, i), i
    print "end " form
}

# ---- Procedures. These add to the parts of the one that is being made. ----

function declare(type, word) {
    declarations = declarations "    " type " :: " word "\n"
}

# Gives the expression for C, or "" if there is no rule.
function pass_input(call, i, is_optional,   word, type, given) {
    word = name[call, i]
    type = kind_of(call, i)
    given = is_optional ? "whole_or(" word ", " default_of[word] ")" : "whole(" word ")"
    if (type == "CHAR" && is_const[call, i]) {
        declare("character(*), intent(in)", word)
        locals = locals "    character(len_trim(" word ") + 1), target :: " word "_in_c\n"
        before = before "    " word "_in_c = trim(" word ") // c_null_char\n"
        return "c_loc(" word "_in_c)"
    }
    if (stars[call, i]) {
        if (type != "HANDLE") return ""
        if (call ~ /_(free|close|discard)$/) after = after "    " word "%address = c_null_ptr\n"
        declare("type(" base[call, i] "), intent(" (after ? "inout" : "in") ")", word)
        return word "%address"
    }
    if (type == "STRUCT") declare("type(" base[call, i] "), intent(in)", word)
    else if (type ~ /INT$|STATUS/) declare("integer, intent(in)" (is_optional ? ", optional" : ""), word)
    else if (type == "BOOL") declare("logical, intent(in)", word)
    else if (type ~ /COMM|FILE/) declare("type(*), intent(in), target", word "(..)")
    else declare("class(*), intent(in)" (is_optional ? ", optional" : ""), word)

    if (type == "INT64") return given (word ~ INDEX ? " - 1" : "")
    if (type == "BOOL") return "logical(" word ", c_bool)"
    if (type == "REAL") return "real_factor(" word ")"
    if (type == "COMPLEX") return "factor_of(" word ")"
    if (type ~ /COMM|FILE/) return "binding_" tolower(type) "(handle_of(" word "))"
    return is_optional ? "int(" given ")" : word
}

# Parameter i counts the structs that the next one points to.
function counts_a_list(call, i) {
    return name[call, i] == "count" && is_const[call, i + 1] && kind_of(call, i + 1) == "STRUCT"
}

function pass_list(call, i) {
    declare("type(" base[call, i] "), intent(in), contiguous, target", name[call, i] "(:)")
    return "size(" name[call, i] ")" NEXT "address_of(" name[call, i] ")"
}

function pass_output(call, i,   word, type) {
    word = name[call, i]
    type = kind_of(call, i)
    if (type ~ /STRUCT|HANDLE/) {
        declare("type(" base[call, i] "), intent(inout), target", word)
        return "c_loc(" word (type == "HANDLE" ? "%address" : "") ")"
    }
    declare("class(*), intent(inout)" (word ~ OPTIONAL_OUTPUT ? ", optional" : ""), word)
    locals = locals "    " c_type[type] ", target :: " word "_in_c\n"
    before = before "    " word "_in_c = " (type == "BOOL" ? ".false." : word ~ INDEX ? -1 : 0) "\n"
    after = after "    call put(" word ", " word "_in_c" (word ~ INDEX ? " + 1" : "") ")\n"
    return "c_loc(" word "_in_c)"
}

function is_output(call, i) {
    if (is_const[call, i] || is_list[call, i]) return 0
    if (kind_of(call, i) == "HANDLE") return stars[call, i] == 2
    if (stars[call, i] != 1) return 0
    return kind_of(call, i) == "STRUCT" || name[call, i] ~ OUTPUT || name[call, i] ~ OPTIONAL_OUTPUT
}

function may_be_left_out(call, i) {
    for (; i <= member_count[call]; i++)
        if (!(name[call, i] in default_of) && !is_output(call, i)) return 0
    return 1
}

# The statement that makes the call, after it has declared the result.
function statement(call, expression,   type) {
    type = kind_of(call, 0)
    if (returns_nothing(call)) return "call " expression
    if (type == "STATUS") {
        declare("integer, intent(out), optional", "status")
        return "call conclude(status" NEXT expression ")"
    }
    if (type == "CHAR") expression = "plait_text(" expression ")"
    if (type == "INT64" && substr(call, 7) ~ INDEX) expression = expression " + 1"
    if (type == "HANDLE") expression = base[call, 0] "(" expression ")"
    declare(type == "CHAR" ? "character(:), allocatable" : type == "BOOL" ? "logical" : \
        type == "HANDLE" ? "type(" base[call, 0] ")" : declared_in_c(call, 0), "answer")
    return "answer = " expression
}

# A call that describes its first argument as snprintf would becomes a function that gives the text.
function describer(call,   subject) {
    subject = c_name(call) "(" pass_input(call, 1)
    return "function " call "(" name[call, 1] ") result(text)\n" declarations \
        "    character(:), allocatable :: text\n" \
        "    character, allocatable, target :: room(:)\n" \
        "    allocate (room(0:max(" subject ", c_null_ptr, 0_wide), 0)))\n" \
        "    if (" subject ", c_loc(room), size(room, kind=wide)) < 0) room = c_null_char\n" \
        "    text = plait_text(c_loc(room))\nend function"
}

function procedure_for(call,   i, passed, arguments, required, optional, is_optional, body, form) {
    declarations = locals = before = after = ""
    if (call ~ /_describe$/ && member_count[call] == 3) return describer(call)
    for (i = 1; i <= member_count[call]; i++) {
        is_optional = is_output(call, i) ? name[call, i] ~ OPTIONAL_OUTPUT : may_be_left_out(call, i)
        if (i < member_count[call] && counts_a_list(call, i)) passed = pass_list(call, ++i)
        else passed = is_output(call, i) ? pass_output(call, i) : pass_input(call, i, is_optional)
        if (passed == "") return ""
        arguments = arguments NEXT passed
        if (is_optional) optional = optional NEXT name[call, i]
        else required = required NEXT name[call, i]
    }
    body = statement(call, c_name(call) "(" substr(arguments, 3) ")")
    if (kind_of(call, 0) == "STATUS") optional = optional NEXT "status"
    form = body ~ /^call/ ? "subroutine" : "function"
    return prefix_of(call) form " " call "(" substr(required optional, 3) ")" \
        (form == "function" ? " result(answer)" : "") "\n" declarations locals before \
        "    " body "\n" after "end " form
}

function is_made_here(call) {
    return call ~ /^plait_/ && !is_inline[call] && !(call in written) && procedure_for(call) != ""
}

END {
    for (h = 1; part == "handles" && h <= handle_count; h++)
        if (!(handles[h] in written))
            printf "type, bind(C), public :: %s\n    %s\nend type\n", handles[h],
                "type(c_ptr), private :: address = c_null_ptr"
    if (part == "interfaces") {
        for (call in written) if (written[call]) print "public :: " call
        for (c = 1; c <= call_count; c++) if (is_made_here(calls[c])) print "public :: " calls[c]
        print "interface"
        for (c = 1; c <= call_count; c++) if (!is_inline[calls[c]]) print_interface(calls[c])
        print "end interface"
    }
    for (c = 1; part == "procedures" && c <= call_count; c++)
        if (is_made_here(calls[c])) print procedure_for(calls[c])
}
