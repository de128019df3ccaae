#!/bin/bash
# figures.sh COMMAND SOURCE_TREE OUTPUT_TREE
#
# Makes anew what the README and the manual show of the plait command:
# - each picture that is linked as ![...](pictures/NAME.svg "plait ARGUMENTS");
# - in each console block, the output of lines such as "$ plait show ..." or "$ plait explain ...".
set -euo pipefail
command=$1 source=$2 output=$3

# xargs reads the quotes, so that no shell sees the text.
run() {
    xargs "$command" <<<"$1"
}

refresh() {
    local line in_console='' replacing=''
    local picture='pictures/([a-z0-9-]+\.svg) "plait ([^"]*)"'
    local prompt='^\$ plait ((show|explain) .*)'
    while IFS= read -r line; do
        case $line in
        '```console') in_console=yes ;;
        '```') in_console='' replacing='' ;;
        '$ '*) replacing='' ;;
        esac
        [ -n "$replacing" ] || printf '%s\n' "$line"
        if [[ $line =~ $picture ]]; then
            run "${BASH_REMATCH[2]}" >"$output/docs/pictures/${BASH_REMATCH[1]}"
        elif [[ -n $in_console && $line =~ $prompt ]]; then
            run "${BASH_REMATCH[1]}" 2>&1 || true # some show a mistake
            replacing=yes
        fi
    done
}

mkdir -p "$output/docs/pictures"
shopt -s nullglob
for page in "$source"/README*.md "$source"/docs/*.md; do
    made=$output/${page#"$source/"}
    refresh <"$page" >"$made.new"
    mv "$made.new" "$made"
done
