# Reads the preprocessor's output for api.h, so that no binding repeats what the headers declare.
# The script that is run with this one prints from these tables, in its own END block:
#
#   constants[1..constant_count]  and enum_of[constant]
#   structs[1..struct_count]      and has_private[struct]
#   handles[1..handle_count]
#   calls[1..call_count]          and is_inline[call]
#
# A struct's public fields and a call's parameters are its members, numbered from 1 to
# member_count[owner]; a call's result is member 0. Each has a name, a base type, a number of stars
# and is_const, all indexed by [owner, number]. kind[base type] is missing if it is unknown.

BEGIN {
    kind["void"] = "VOID"
    kind["char"] = "CHAR"
    kind["bool"] = "BOOL"
    kind["int"] = "INT"
    kind["int64_t"] = kind["size_t"] = "INT64"
    kind["double"] = "REAL"
    kind["plait_scalar"] = "COMPLEX"
    kind["MPI_Comm"] = "COMM"
    kind["MPI_File"] = "FILE"
}

/^# *[0-9]+ "/ { ours = $0 ~ /(plait\/[a-z_0-9]+|bindings\/common\/[a-z_]+)\.h"/ }
ours && !/^#/ { source = source " " $0 }

function trimmed(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

function last_word(text) {
    sub(/.*[^A-Za-z0-9_]/, "", text)
    return text
}

# A declaration such as "const int64_t *cuts". In a list of fields, only the first has a base type.
function read_member(owner, number, text, inherited,   words, count) {
    is_const[owner, number] = gsub(/const /, "", text) > 0
    is_list[owner, number] = gsub(/\[[^]]*\]/, "", text)
    stars[owner, number] = gsub(/\*/, " ", text)
    sub(/struct /, "", text)
    count = split(text, words, " ")
    name[owner, number] = words[count]
    base[owner, number] = count == 1 ? inherited : count == 2 ? words[1] : "unknown"
}

function read_enum(body, title,   items, count, i) {
    if (title != "") kind[title] = title == "plait_status" ? "STATUS" : "INT"
    count = split(body, items, ",")
    for (i = 1; i <= count; i++)
        if (match(items[i], /[A-Z][A-Z0-9_]*/)) {
            constants[++constant_count] = substr(items[i], RSTART, RLENGTH)
            enum_of[constants[constant_count]] = title
        }
}

function read_struct(body, title,   lines, line_count, items, count, i, j, n, type) {
    line_count = split(body, lines, ";")
    for (i = 1; i < line_count; i++) {
        count = split(lines[i], items, ",")
        for (j = 1; j <= count; j++) {
            read_member(title, n + 1, items[j], type)
            type = base[title, n + 1]
            if (name[title, n + 1] ~ /_$/ || !(type in kind) || is_list[title, n + 1] > 1)
                has_private[title] = 1
            else
                n++
        }
    }
    member_count[title] = n
    kind[title] = "STRUCT"
    structs[++struct_count] = title
}

function read_call(text,   head, call, items, count, i) {
    head = substr(text, 1, index(text, "(") - 1)
    call = last_word(head)
    is_inline[call] = sub(/static inline /, "", head)
    read_member(call, 0, head)
    text = substr(text, index(text, "(") + 1)
    sub(/\).*/, "", text)
    count = text == "void" ? 0 : split(text, items, ",")
    for (i = 1; i <= count; i++) {
        read_member(call, i, items[i])
        stars[call, i] += is_list[call, i]
    }
    member_count[call] = count
    # No binding can pass on variable arguments, or a value whose type it does not know.
    for (i = 0; i <= count; i++)
        if (!stars[call, i] && !(base[call, i] in kind)) return
    calls[++call_count] = call
}

function read_declaration(text,   body) {
    body = substr(text, index(text, "{") + 1)
    sub(/\}[^}]*$/, "", body)
    if (text ~ /^(typedef )?enum/)
        read_enum(body, text ~ /^typedef/ ? last_word(text) : "")
    else if (text ~ /^typedef struct.*\{/)
        read_struct(body, last_word(text))
    else if (text ~ /^typedef struct/)
        kind[handles[++handle_count] = last_word(text)] = "HANDLE"
    else if (text !~ /typedef/ && text ~ /\(/)
        read_call(text)
}

function kind_of(owner, number) {
    return base[owner, number] in kind ? kind[base[owner, number]] : "VOID"
}

END {
    gsub(/__attribute__ *\(\([a-z_]+(\([^)]*\))?\)\)/, "", source)
    gsub(/_Bool/, "bool", source)
    gsub(/[ \t]+/, " ", source)
    while (match(source, /[;{}]/)) {
        mark = substr(source, RSTART, 1)
        pending = pending substr(source, 1, RSTART)
        source = substr(source, RSTART + 1)
        depth += (mark == "{") - (mark == "}")
        if (depth == 0 && (mark == ";" || pending ~ /^ *static inline/)) {
            sub(/;$/, "", pending)
            read_declaration(trimmed(pending))
            pending = ""
        }
    }
}
