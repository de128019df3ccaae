# Turns the public headers into Markdown. Comments become prose, and each run of declarations
# becomes a block of code under its comment. An index of all names comes first.

function emit(line) { body = body line "\n" }

# Markdown would take some of these for markup.
function prose(text) {
    if (text ~ /^    /) return text
    gsub(/[*<]/, "\\\\&", text)
    return text
}

function end_entry(   i) {
    if (code == "" && comment == "") return
    for (i = 1; i <= name_count; i++) {
        emit("<a id=\"" names[i] "\"></a>")
        index_line = index_line (index_line == "" ? "" : ",\n") "[`" names[i] "`](#" names[i] ")"
    }
    if (name_count) emit("\n#### " title "\n")
    if (code != "") emit("```c\n" code "```\n")
    if (comment != "") emit(comment)
    code = comment = title = ""
    name_count = 0
}

function end_header() {
    end_entry()
    if (index_line != "") contents = contents "\n**[" header "](#" anchor ")**:\n" index_line "\n"
    index_line = ""
}

function declare(name) {
    names[++name_count] = name
    title = title (title == "" ? "" : ", ") "`" name "`"
}

function add_comment(line) {
    in_comment = line !~ /\*\/ *$/
    sub(/ *\*\/ *$/, "", line)
    sub(/^(\/\*| \*) ?/, "", line)
    if (line != "" || (in_comment && comment != "")) comment = comment prose(line) "\n"
}

FNR == 1 { repeated = seen[FILENAME]++ }
repeated { next }

FNR == 1 {
    end_header()
    header = FILENAME
    sub(/^include\//, "", header)
    anchor = header
    gsub(/[^a-z_]/, "", anchor)
    emit("## " header "\n")
}

in_comment { add_comment($0); next }
in_body { in_body = $0 != "}"; next }
# What only adapts the headers to a compiler, or to the library's own build, is left out.
/^#ifdef __GNUC__|^\/\* The private part/ { in_plumbing = 1 }
in_plumbing { in_plumbing = $0 != "#endif"; next }
/^#(if|endif|include)|^#define PLAIT_([A-Z_]*H$|API)|^extern "C"|^}$/ { next }

/^\/\* ---- / {
    end_entry()
    gsub(/^\/\* -+ | -+ \*\/$/, "")
    emit("### " $0 "\n")
    next
}
/^\/\*/ { if (code != "") end_entry(); add_comment($0); next }
/^$/ && !in_braces { end_entry(); next }

# Inline functions are shown without their bodies, and structs without their private fields.
/^{$/ { sub(/\n$/, ";\n", code); in_body = 1; next }
/^ +\/\* private \*\// { in_private = 1; code = code "    /* and private fields */\n"; next }
/^}/ { in_private = in_braces = 0 }
in_private || / reserved_\[/ { next }

{
    line = $0
    sub(/^(PLAIT_API|PLAIT_EXTENSION) /, "", line)
    if (line != $0) shift = length($0) - length(line)
    else if (line ~ /^ / && !in_braces) sub("^" sprintf("%" (shift ? shift : "") "s", ""), "", line)
    else shift = 0
    if (line ~ /^ *PLAIT_LIKE_PRINTF/) { sub(/\n$/, ";\n", code); next }
    code = code line "\n"
    if (line ~ /{$/) in_braces = 1

    if (line ~ /^[a-z]/ && match(line, /plait_[a-z0-9_]+\(/)) declare(substr(line, RSTART, RLENGTH - 1))
    else if (line ~ /^(typedef|})/ && match(line, /plait_[a-z0-9_]+;/)) declare(substr(line, RSTART, RLENGTH - 1))
    else if (line ~ /^#define/) declare($2)
}

END {
    end_header()
    print "# Reference\n\nMade from the comments in the headers."
    printf "%s\n%s", contents, body
}
