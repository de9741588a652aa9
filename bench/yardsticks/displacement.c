// Diaconis and Graham: the total displacement of a permutation lies between its number of inversions and twice that.
//
// Tests every permutation of 1..n, in dictionary order, for each n up to a size. Usage: displacement SIZE
#include <stdio.h>
#include <stdlib.h>

static int advance(int *p, int n) {
    int i = n - 2, j = n - 1;
    while (i >= 0 && p[i] > p[i + 1]) i--;
    if (i < 0) return 0;
    while (p[j] < p[i]) j--;
    int kept = p[i];
    p[i] = p[j], p[j] = kept;
    for (i++, j = n - 1; i < j; i++, j--) kept = p[i], p[i] = p[j], p[j] = kept;
    return 1;
}

int main(int argc, char **argv) {
    int size = argc > 1 ? atoi(argv[1]) : 0, p[20];
    if (size < 1 || size > 20) return 2;
    for (int n = 1; n <= size; n++) {
        for (int i = 0; i < n; i++) p[i] = i + 1;
        do {
            int inversions = 0, displacement = 0;
            for (int j = 0; j < n; j++) {
                displacement += abs(p[j] - j - 1);
                for (int i = 0; i < j; i++) inversions += p[i] > p[j];
            }
            if (displacement < inversions || displacement > 2 * inversions) {
                printf("fails at %d\n", n);
                return 1;
            }
        } while (advance(p, n));
    }
    printf("verified to %d\n", size);
    return 0;
}
