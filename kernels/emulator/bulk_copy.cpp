// cp.async.bulk. Like a box, a range poisons its destination until its barrier is waited for.
#include "emulator/bulk_copy.h"

#include "emulator/mbarrier.h"

#include <cstring>

namespace emulator {

void load_range(uint32_t destination, const void *source, uint32_t bytes, uint32_t barrier, Site site) {
    if (bytes == 0 || bytes % 16 != 0)
        fail(site, "a bulk copy moves a multiple of 16 bytes, not %u", bytes);
    check_global(source, bytes, 16, Direction::read, site);
    const SharedRange range = in_block(destination, static_cast<int>(bytes), 16, site);
    Mbarrier &counting = mbarrier_at(in_block(barrier, 8, 8, site), site);
    Access access = thread_access(site);
    access.clock = Access::in_flight;
    memset(touch(range, access, Direction::write), poison_byte, bytes);

    Landing &landing = expect_landing(counting, site);
    landing.offset = range.offset;
    landing.image.resize(bytes);
    memcpy(landing.image.data(), source, bytes);
}

} // namespace emulator
