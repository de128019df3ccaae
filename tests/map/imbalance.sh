#!/bin/bash
# The imbalance program builds the problem that its options ask for, and its report adds up.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

launch -n 4 examples/imbalance --elements=1000 --work-skew=4 --neighbours=1 --neighbour-skew=3 \
    --halo=1500 --steps=3 --matrix=1 | tr -s ' ' | sed 's/^ //' >"$scratch/report"

has_matrix() {
    diff <(sed -n 2,5p "$scratch/report") - <<END
0 1500 0 0
1000 0 1500 0
0 1500 0 1500
1000 1500 1500 0
END
}

has_traffic() {
    diff <(sed -n 9,12p "$scratch/report" | cut -d' ' -f1-5) - <<END
0 1000 1 16000 12000
1 2000 2 36000 20000
2 3000 2 24000 24000
3 4000 3 12000 32000
END
}

# Both loops' figures follow from their ranks' times, to the digits shown.
adds_up() {
    awk -F'[ ,]+' '
        function near(a, b) { return (a - b) ^ 2 < 0.02 ^ 2 }
        NF == 8 && /^[0-9]/ { mean += $6 / 4; if ($6 > longest) longest = $6 }
        /^run time/ { right += near($7, mean / longest) && near($10, longest / $3); mean = longest = 0 }
        END { exit right != 2 }' "$scratch/report"
}

refuses() {
    ! launch -n 1 examples/imbalance "$1" 2>"$scratch/error" &&
        grep -qF -- "$1 is not an option" "$scratch/error"
}

check "the connectivity matrix is skewed" has_matrix
check "each rank's traffic follows from it" has_traffic
check "the efficiencies follow from the times" adds_up
check "a number out of range is refused" refuses --steps=0
