/* Any bytes as what ffmpeg prints. A frame that is accepted lies within them, and does not differ from itself. */
#include <stdlib.h>

#include "base/mem.h"
#include "fuzz.h"
#include "video/shot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame frames[VIDEO_SIDES];
    size_t length = frame_parse((struct slice){(const char *)data, size}, &frames[SIDE_OWN]);
    if (!frames[SIDE_OWN].pixels)
        return 0;
    frames[SIDE_BASE] = frames[SIDE_OWN];
    struct shot shot = shot_take(0, frames, 3);
    if (length > size || shot.error.largest != 0 || shot.error.values == 0 || shot.sharpness[SIDE_OWN] < -1e-6)
        abort();
    shot_free(&shot);
    return 0;
}
