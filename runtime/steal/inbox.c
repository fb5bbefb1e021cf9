#include "steal/inbox.h"

#include "os/sanitizer.h"

_Static_assert(offsetof(struct request, link) == 0, "a link is its request");

void cadge_inbox_init(struct inbox *inbox)
{
    __cds_lfs_init(&inbox->posted);
    inbox->drained = NULL;
}

void cadge_inbox_post(struct inbox *inbox, struct request *request)
{
    request_close(request, REQUEST_ASKING);
    sanitizer_release(UNSEEN_IN_LIBURCU, &inbox->posted);
    /* A full barrier, which pairs with the one in __cds_lfs_pop_all(). */
    (void)cds_lfs_push(&inbox->posted, &request->link);
}

/* Follows a link of the drained list. At the list's end, it appends what has been posted since. */
static struct request *follow(struct inbox *inbox, struct cds_lfs_node **link)
{
    if (!*link && !cds_lfs_empty(&inbox->posted)) {
        *link = &__cds_lfs_pop_all(&inbox->posted)->node;
        sanitizer_acquire(UNSEEN_IN_LIBURCU, &inbox->posted);
    }
    return (struct request *)*link;
}

struct request *cadge_inbox_take(struct inbox *inbox)
{
    struct request *request = NULL;
    while ((request = follow(inbox, &inbox->drained))) {
        inbox->drained = request->link.next;
        /* The thief may withdraw and ask again between the two tries. */
        do {
            if (request_move(request, REQUEST_ASKING, REQUEST_ANSWERING))
                return request;
        } while (!request_move(request, REQUEST_WITHDRAWN, REQUEST_IDLE));
    }
    return NULL;
}

void cadge_inbox_remove(struct inbox *inbox, struct request *request)
{
    if (request_state(request) != REQUEST_WITHDRAWN)
        return;
    struct cds_lfs_node **link = &inbox->drained;
    for (struct request *other = follow(inbox, link); other != request; other = follow(inbox, link))
        link = &other->link.next;
    *link = request->link.next;
    request_close(request, REQUEST_IDLE);
}
