# Prints CP2K's cell and coordinates for `waters` molecules on a cubic lattice, at the density of the
# liquid. Each is turned by other angles, so that no two are alike.
function atom(element, length_, polar, azimuth) {
    printf "%s %.6f %.6f %.6f\n", element, x + length_ * sin(polar) * cos(azimuth),
        y + length_ * sin(polar) * sin(azimuth), z + length_ * cos(polar)
}

BEGIN {
    spacing = 3.104
    while (side ^ 3 < waters)
        side++
    printf "&CELL\nABC %f %f %f\n&END CELL\n&COORD\n", side * spacing, side * spacing, side * spacing
    for (i = 0; i < waters; i++) {
        x = spacing * (i % side)
        y = spacing * (int(i / side) % side)
        z = spacing * int(i / side / side)
        atom("O", 0, 0, 0)
        atom("H", 0.957, 0.7 * i, 2.4 * i)
        atom("H", 0.957, 0.7 * i + 1.824, 2.4 * i)
    }
    print "&END COORD"
}
