#!/bin/bash
# The manual keeps up with the command and the headers.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

figures_are_current() {
    bash "$srcdir/docs/figures.sh" ./plait "$srcdir" "$scratch" || return
    local stale=0 file
    while read -r file; do
        diff -u "$srcdir/$file" "$scratch/$file" || stale=1
    done < <(cd "$scratch" && find . -type f)
    diff <(ls "$srcdir/docs/pictures") <(ls "$scratch/docs/pictures") && [ $stale = 0 ] ||
        ! echo "Run 'make figures'."
}

# mentions FILE WORD...
mentions() {
    local file=$1 word missing=0
    shift
    for word; do
        sed 's/\\-/-/g' "$file" | grep -qF -- "$word" || ! echo "$file lacks $word" || missing=1
    done
    [ $# -gt 0 ] && [ $missing = 0 ]
}

# Every name that starts with plait_ must exist, unless it is a pattern such as plait_plan_*.
names_exist() {
    ! grep -ohE '\bplait_[a-z0-9_]+\*?' "$srcdir"/README*.md "$srcdir"/docs/*.md 2>/dev/null |
        grep -v '_\*\?$' | tr -d '*' | sort -u |
        grep -vxFf <(grep -rohE '\bplait_[a-z0-9_]+' "$srcdir"/{include,src,bindings})
}

links_lead_somewhere() {
    local page target broken=0
    for page in "$srcdir"/README*.md "$srcdir"/docs/*.md; do
        while read -r target; do
            [ -e "$(dirname "$page")/$target" ] || ! echo "$page: no $target" || broken=1
        done < <(grep -soP '\]\(\K(?!https?:)[^)# ]+' "$page")
    done
    [ $broken = 0 ]
}

mapfile -t options < <(./plait --help | grep -oE -- '--[a-z]+' | sort -u)
mapfile -t functions < <(cat "$srcdir"/include/plait/*.h | tr '\n' ' ' |
    grep -oP 'PLAIT_API [a-z_0-9 *]*?\Kplait_\w+(?=\()' | sed 's/.*/id="&"/')

check "the pictures and transcripts are current" figures_are_current
check "the manual page has every option" mentions "$srcdir/docs/plait.1" "${options[@]}"
check "docs/command.md has every option" mentions "$srcdir/docs/command.md" "${options[@]}"
check "the reference has every function" mentions reference.md "${functions[@]}"
check "the manual names only what exists" names_exist
check "the manual's links lead somewhere" links_lead_somewhere
