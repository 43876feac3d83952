#include "run/supervisor/card_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/supervisor/interrupt.h"
#include "util/clock.h"
#include "util/text.h"

static int open_shared_file(const char *path) {
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int file = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (file >= 0)
        fchmod(file, 0444); /* whatever the umask, other users must be able to open it */
    return file < 0 && errno == EEXIST ? open(path, flags) : file;
}

bool card_lock_take(const card_record *card, bool is_host, bool timing, int *lock, failure *why) {
    const char *folder = getenv("RIDGELINE_LOCK_DIR");
    *lock = -1;
    /* The host has cores enough for several runs, so it is locked only on request. */
    if (is_host && !folder)
        return true;
    char *path = text_format("%s/ridgeline-%s.lock", folder ? folder : "/tmp", card->uuid);
    int file = open_shared_file(path);
    if (file < 0)
        notice("cannot open %s (%s), so another run could use the card meanwhile; set RIDGELINE_LOCK_DIR",
               path, strerror(errno));
    free(path);
    for (bool told = false; file >= 0 && flock(file, LOCK_NB | (timing ? LOCK_EX : LOCK_SH)) != 0;
         told = true) {
        if (errno != EWOULDBLOCK) {
            notice("cannot lock the card (%s), so another run could use it meanwhile", strerror(errno));
            break;
        }
        if (!told)
            notice("waiting for another run to finish with %s", card->name);
        sleep_seconds(0.1);
        if (!interrupt_check(why)) {
            close(file);
            return false;
        }
    }
    *lock = file;
    return true;
}
