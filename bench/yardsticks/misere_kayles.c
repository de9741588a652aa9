// Misère Kayles on every partition of every n up to a size: with a long row, it has the outcome of normal play.
//
// A position is its rows in descending order, one byte each. Outcomes are kept in one open-addressed table, and the search
// stops at the first winning move. Usage: misere_kayles SIZE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The outline of a partition, as a path of steps across and down, takes its largest part plus its length in bits.
typedef uint64_t outline;

static outline *table;
static uint64_t slots, used;

static outline outline_of(const uint8_t *rows, int count) {
    outline path = 0;
    for (int i = 0; i < count; i++) path |= 1ull << (rows[i] + count - 1 - i);
    return path;
}

// The lowest bit of an entry, which no outline has, says that it is a P-position.
static outline *slot_of(outline path) {
    uint64_t at = (path * 0x9e3779b97f4a7c15ull) >> (64 - __builtin_ctzll(slots));
    while (table[at] && (table[at] & ~1ull) != path) at = (at + 1) & (slots - 1);
    return table + at;
}

static void grow(void) {
    outline *old = table;
    table = calloc(slots *= 2, sizeof *table);
    if (!table) exit(2);
    for (uint64_t i = 0; i < slots / 2; i++)
        if (old[i]) *slot_of(old[i] & ~1ull) = old[i];
    free(old);
}

static int is_p(const uint8_t *rows, int count) {
    if (count == 0) return 0;
    outline path = outline_of(rows, count), known = *slot_of(path);
    if (known) return known & 1;
    int loses = 1;
    for (int i = count - 1; i >= 0 && loses; i--) {
        if (i > 0 && rows[i - 1] == rows[i]) continue;
        for (int rest = rows[i] - 1; rest >= rows[i] - 2 && loses; rest--)
            for (int small = 0; 2 * small <= rest && loses; small++) {
                uint8_t option[64], pieces[2] = {rest - small, small};
                int length = i, next = i + 1;
                memcpy(option, rows, i);
                for (int k = 0; k < 2 && pieces[k]; k++) {
                    while (next < count && rows[next] > pieces[k]) option[length++] = rows[next++];
                    option[length++] = pieces[k];
                }
                while (next < count) option[length++] = rows[next++];
                loses = !is_p(option, length);
            }
    }
    if (4 * ++used > 3 * slots) grow();
    *slot_of(path) = path | loses;
    return loses;
}

// Sibert and Conway: with a row of 26 pins or more, the misère outcome is the normal one.
static int grundy[64];

static long failures(uint8_t *rows, int count, int rest, int largest) {
    if (rest == 0) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum ^= grundy[rows[i]];
        return is_p(rows, count) != (sum == 0) && rows[0] > 25;
    }
    long total = 0;
    for (int part = 1; part <= largest && part <= rest; part++) {
        rows[count] = part;
        total += failures(rows, count + 1, rest - part, part);
    }
    return total;
}

int main(int argc, char **argv) {
    int size = argc > 1 ? atoi(argv[1]) : 0;
    if (size < 1 || size > 63) return 2;
    table = calloc(slots = 1024, sizeof *table);
    for (int n = 1; n <= size; n++) {
        uint64_t seen = 0;
        for (int rest = n - 1; rest >= n - 2; rest--)
            for (int small = 0; 2 * small <= rest; small++) seen |= 1ull << (grundy[small] ^ grundy[rest - small]);
        grundy[n] = __builtin_ctzll(~seen);
        uint8_t rows[64];
        if (failures(rows, 0, n, n)) {
            printf("fails at %d\n", n);
            return 1;
        }
    }
    printf("verified to %d, with %lu positions\n", size, (unsigned long)used);
    return 0;
}
