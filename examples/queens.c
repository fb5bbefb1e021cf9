/* Many spawns in one task: counts the ways to place N queens so that none attacks another. A spawn
 * copies its arguments, so each task has a board of its own and no move is ever undone. */
#include <cadge.h>

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 10, KNOWN_SOLUTIONS = 724 };

struct board {
    unsigned char columns[N]; /* Where each row's queen stands. */
};

static bool is_safe(const struct board *board, int row)
{
    for (int above = 0; above < row; above++) {
        int across = abs(board->columns[row] - board->columns[above]);
        if (across == 0 || across == row - above)
            return false;
    }
    return true;
}

static CADGE_TASK(long, solve, struct board, board, int, row)
{
    if (row == N)
        return 1;
    int spawns = 0;
    for (int column = 0; column < N; column++) {
        board.columns[row] = (unsigned char)column;
        if (is_safe(&board, row)) {
            CADGE_SPAWN(solve, board, row + 1);
            spawns++;
        }
    }
    long solutions = 0;
    for (; spawns > 0; spawns--)
        solutions += CADGE_SYNC(solve);
    return solutions;
}

int main(void)
{
    struct board empty = {{0}};
    long solutions = CADGE_RUN(solve, empty, 0);
    if (solutions != KNOWN_SOLUTIONS)
        errx(EXIT_FAILURE, "found %ld solutions, but there are %d", solutions, KNOWN_SOLUTIONS);
    printf("%d queens can be placed in %ld ways\n", N, solutions);
    return EXIT_SUCCESS;
}
