/* The checks of <cadge/cursor.h> end here. */
#include "os/message.h"

#include <cadge/cursor.h>

void cadge_left_unsynced_(const char *task)
{
    cadge_misuse("task %s returned or was unwound with a spawn left unsynced", task);
}

void cadge_sync_without_spawn_(const char *task, const char *named)
{
    cadge_misuse("task %s has a sync of %s with no spawn to match it", task, named);
}

void cadge_sync_of_wrong_task_(const char *task, const char *named)
{
    cadge_misuse("task %s syncs the wrong task: its newest spawn is not %s", task, named);
}
