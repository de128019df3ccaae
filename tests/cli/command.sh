#!/bin/bash
# The plait command as a user meets it, without mpirun.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

out=$scratch/out
vector='14 multivector 2 align 3 on 2x3'

# says STATUS PATTERN ARGUMENT...
says() {
    local wanted=$1 pattern=$2
    shift 2
    ./plait "$@" >"$out" 2>&1
    { [ $? = "$wanted" ] && grep -qE -- "$pattern" "$out"; } || ! cat "$out"
}

# mistakes TEXT_WITH_A_CARET PATTERN: the message matches, and points where the caret was.
mistakes() {
    local before=${1%%^*}
    says 2 "$2" show "${1/^/}" && [ "$(tail -n 1 "$out")" = "  ${before//?/ }^" ] || ! cat "$out"
}

# answers JQ_CONDITION ARGUMENT...
answers() {
    local condition=$1
    shift
    ./plait explain --json "$@" >"$out" && jq -e "$condition" "$out" >/dev/null || ! head -n 20 "$out"
}

# coloured SETTING...: on a terminal.
coloured() {
    env -u NO_COLOR TERM=xterm "$@" script -qec "./plait show '$vector'" /dev/null >"$out" &&
        grep -q Imbalance "$out" && grep -c $'\033' "$out"
}

colours_terminals_only() {
    [ "$(coloured)" -gt 6 ] && [ "$(coloured NO_COLOR=1)" = 0 ] && [ "$(coloured TERM=dumb)" = 0 ] &&
        says 0 Imbalance show "$vector" && ! grep -q $'\033' "$out" &&
        says 0 $'\033' show --color=always "$vector"
}

ignores_case_and_spaces() {
    diff <(./plait show "$vector") <(./plait show $' 14 X 1\tMultiVector2ALIGN3on2 x 3 ')
}

summarises() {
    says 0 'Ranks hold 99999360000000 to 100000000000000 ' show '999999936x1000000000 cyclic 64 on 100x100' &&
        [ "$(wc -l <"$out")" -lt 50 ]
}

# draws COUNT PATTERN ARGUMENT...: well-formed SVG, with that many matching lines.
draws() {
    local count=$1 pattern=$2
    shift 2
    ./plait "$@" --svg >"$out" && xmllint --noout "$out" && [ "$(grep -c "$pattern" "$out")" = "$count" ]
}

keeps_typed_escapes_as_text() {
    says 2 '\?\[31m' show $'4 \033[31m' && ! grep -q $'\033' "$out"
}

reports_a_full_disk() {
    ! ./plait show "$vector" >/dev/full 2>"$out" && grep -q 'cannot be written' "$out"
}

check "--version" says 0 "^plait $VERSION\$" --version
check "--help, also after a subcommand" says 0 '^Usage: plait show' explain --help
check "no subcommand" says 2 'show, explain, time or info'
check "an unknown option" says 2 'no option --jsno' explain --jsno a b
check "an option of another subcommand" says 2 'show has no option --json' show --json "$vector"
check "an option without its value" says 2 '--type needs a value' explain a b --type
check "an unknown type" says 2 '"quad", but must be float' explain --type quad a b
check "a shortened list of pieces" says 0 'leaves out are made up' show '90 (all 4+3+5 more, whole) on 7x1'
check "a shortened list of ranks" says 0 '^ *(rank )?1 ' show '9 multivector 1 on 3x1 ranks 4,2 more'
check "more pieces than fit" mistakes '6 (all 4+3+^5 more, whole) on 7x1' 'need a shape with room'
check "forgotten quotes" says 2 'with the quotes' show 14 multivector 2 on 2x3
check "a full disk" reports_a_full_disk

check "the holder of each entry" says 0 '\|  1  2  2  3  3  4  4  5  5  0  0  1  1  2$' show "$vector"
check "a rank's share" says 0 '^ +1 +1,0 +3 +21.4% +3x1 +0 11-12$' show "$vector"
check "the imbalance, and idle ranks" says 0 'Imbalance 3.20 .*2 ranks hold nothing' show '5x5 cyclic 4 on 4x1'
check "duplicates" says 0 '\| c0 c0 c0 c0 c1 ' show '14 projected 2 onto rows on 2x3'
check "block, on a number of ranks" says 0 '^8x9 \(rows slabs, cols slabs\) on 2x3$' show '8x9 block on 6'
check "block-cyclic, without a mesh" says 0 '^8x9 cyclic 2 on 2x2$' show '8x9 block-cyclic 2'
check "slabs" says 0 '^8x9 \(whole, all slabs\) on 1x2$' show '8x9 slabs 1 on 2'
check "a rank's pencil" says 0 '^ +3 +1,1 +45 +14.3% +3x5x3 +4,0,3$' show '7x5x9 pencils 0,2 on 2x3'
check "a shortened list of boxes" says 0 'leaves out are made up' show '9x9x9 boxes unlisted on 8'
check "an empty array" says 0 'no entries' show '0x5 cyclic 2 on 2x2'
check "a huge array is summarised" summarises
check "case and spaces do not matter" ignores_case_and_spaces
check "colour" colours_terminals_only
check "show --svg" draws 4 'middle">5<' show '12x12 cyclic 3x2 on 2x3'
check "explain --svg" draws 12 'middle">#<' explain '12x12 cyclic 2 on 2x3' 'multivector 2'

check "mistake: a word" mistakes '10x10 cyclic 64 ^om 2x3' 'expected "x", "from", "align", "on", "view"'
check "mistake: a matrix's kind" mistakes '4x4x4 ^cyclic 2' 'slabs, pencils, bricks or boxes'
check "mistake: a gap" mistakes '4x4x4 ^boxes (0:4,0:1,0:4) (0:4,2:4,0:4)' 'no rank has \(0, 1, 0\)'
check "mistake: a short box" mistakes '4x4x4 boxes (^0:4,0:4)' 'has 3 axes, but the box has 2'
check "mistake: a block of 0" mistakes '10x10 cyclic 2x^0 on 2x3' 'block size must be from 1'
check "mistake: a huge number" mistakes '^99999999999999999999 multiscalar on 1x1' 'from 0 to 2\^60'
check "mistake: a huge mesh" mistakes '4 multiscalar on ^2000x2000' 'at most 1048576 ranks'
check "mistake: a rank twice" mistakes '4 multiscalar on 1x3 ranks 1-2,^2' 'rank 2 is named twice'
check "mistake: too few ranks" mistakes '4 multiscalar on 1x3 ranks ^1-2' 'room for 3, but the list names 2'
check "mistake: pieces" mistakes '9 (rows ^4+4, whole) on 2x1' 'add up to 8, but the number of rows is 9'
check "mistake: an owner" mistakes '9x9 ^cyclic 2 from 2,0 on 2x3' 'row owner is 2, but must be below 2'
check "mistake: a view" mistakes '9x9 cyclic 2 on 2x3 ^view 5x5 from 5,0' 'room for 0 to 4'
check "mistake: shapes" says 2 'target is 5x4, but the source is 4x5' explain '4x5 cyclic 2 on 1x2' '5x4 cyclic 1'
check "mistake: control characters" keeps_typed_escapes_as_text

check "an allgather, to the byte" answers '.route == "allgather" and .total.bytes_sent == 224 and
    .traffic.bytes[0] == [0, 0, 32, 0, 32, 0] and .per_rank[2].least_bytes_received == 48' \
    '14 multivector 2 on 2x3' 'projected 2 onto cols'
check "pencils, to the byte" answers '.total.bytes_sent == 8 * 144 and .total.bytes_kept == 8 * 72 and
    .traffic.bytes[0] == [0, 0, 96, 0, 96, 0]' '6x6x6 pencils 0,1 on 2x3' 'pencils 0,2'
check "why there are more messages" says 0 'works in rounds: here up to [1-9]' \
    explain '400x400x400 slabs' 'slabs 2'
check "a permutation of ranks is relabelled away" answers '.relabelling ==
    {bytes_before: 128, bytes_after: 0, exact: true, ranks: [0, 3, 1, 4, 2, 5]}' \
    --type=int32 '8x6 cyclic 4x2 on 2x3 by rows' 'cyclic 4x2 on 2x3'
check "the least for an allreduce" answers '.route == "doubling" and
    .total.least_bytes_received == 8 * 14 and .total.bytes_received == 8 * 24' \
    --reduce '1 multiscalar on 2x4' multiscalar
check "10,000 ranks, each planned" answers '.ranks_planned == 10000 and
    .total.bytes_received + .total.bytes_kept == 8e10 and .traffic.ranks_per_group == 400' \
    '100000x100000 cyclic 50 on 100x100' 'cyclic 100'
check "all to all on 10,000 ranks, from a sample" answers '.ranks_planned < 10000 and
    .total.bytes_sent == 8 * 9999 * 10000 and .total.messages_sent == 9999 * 10000 and
    .traffic.bytes[3][7] == 8 * 400 * 400' '10000x10000 (all slabs, whole) on 100x100' '(whole, all slabs)'
check "a share past the limit" says 1 'more than 1 TiB' explain '1000000x1000000 cyclic 1 on 1x2' 'cyclic 2'
