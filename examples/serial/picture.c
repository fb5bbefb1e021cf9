#include "picture.h"

#include "memory.h"

#include <jxl/decode.h>
#include <jxl/encode.h>
#include <string.h>

enum {
    CHANNELS = 3,
    /* On libjxl's scale from 1 to 9. Low, so that tests and passes are short. */
    EFFORT = 3,
    /* In bytes. The room for a file starts here, and doubles. */
    FIRST_ROOM = 1 << 16
};

static const JxlPixelFormat format = {CHANNELS, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};

/* Gradients, under noise that grows towards the bottom, so that the squares differ in cost. */
struct bytes picture_create(uint32_t side)
{
    size_t size = (size_t)side * side * CHANNELS;
    uint8_t *pixels = obtained(malloc(size));
    for (size_t i = 0; i < size; i++) {
        size_t x = i / CHANNELS % side, y = i / CHANNELS / side, channel = i % CHANNELS;
        size_t noise = (size_t)lrand48() % (1 + 32 * y / side);
        pixels[i] = (uint8_t)((x * (channel + 1) + y) / 4 + noise);
    }
    return (struct bytes){pixels, size};
}

struct bytes picture_encode(struct bytes pixels, uint32_t side, struct runner runner)
{
    JxlBasicInfo info;
    JxlEncoderInitBasicInfo(&info);
    info.xsize = info.ysize = side;
    JxlColorEncoding colours;
    JxlColorEncodingSetToSRGB(&colours, JXL_FALSE);

    JxlEncoder *encoder = obtained(JxlEncoderCreate(NULL));
    JxlEncoderFrameSettings *frame = obtained(JxlEncoderFrameSettingsCreate(encoder, NULL));
    if (JxlEncoderSetParallelRunner(encoder, runner.run, runner.state) ||
        JxlEncoderSetBasicInfo(encoder, &info) || JxlEncoderSetColorEncoding(encoder, &colours) ||
        JxlEncoderFrameSettingsSetOption(frame, JXL_ENC_FRAME_SETTING_EFFORT, EFFORT) ||
        JxlEncoderAddImageFrame(frame, &format, pixels.data, pixels.size))
        errx(EXIT_FAILURE, "libjxl refuses the picture: error %d", JxlEncoderGetError(encoder));
    JxlEncoderCloseInput(encoder);

    struct bytes file = {0};
    JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT;
    for (size_t room = FIRST_ROOM; status == JXL_ENC_NEED_MORE_OUTPUT; room *= 2) {
        file.data = obtained(realloc(file.data, room));
        uint8_t *next = file.data + file.size;
        size_t left = room - file.size;
        status = JxlEncoderProcessOutput(encoder, &next, &left);
        file.size = room - left;
    }
    if (status != JXL_ENC_SUCCESS)
        errx(EXIT_FAILURE, "libjxl cannot encode: error %d", JxlEncoderGetError(encoder));
    JxlEncoderDestroy(encoder);
    return file;
}

struct bytes picture_decode(struct bytes file, struct runner runner)
{
    struct bytes pixels = {0};
    JxlDecoder *decoder = obtained(JxlDecoderCreate(NULL));
    if (JxlDecoderSetParallelRunner(decoder, runner.run, runner.state) ||
        JxlDecoderSubscribeEvents(decoder, JXL_DEC_FULL_IMAGE) ||
        JxlDecoderSetInput(decoder, file.data, file.size) ||
        JxlDecoderProcessInput(decoder) != JXL_DEC_NEED_IMAGE_OUT_BUFFER ||
        JxlDecoderImageOutBufferSize(decoder, &format, &pixels.size))
        errx(EXIT_FAILURE, "libjxl cannot read the file's header");
    pixels.data = obtained(malloc(pixels.size));
    if (JxlDecoderSetImageOutBuffer(decoder, &format, pixels.data, pixels.size) ||
        JxlDecoderProcessInput(decoder) != JXL_DEC_FULL_IMAGE)
        errx(EXIT_FAILURE, "libjxl cannot decode the file");
    JxlDecoderDestroy(decoder);
    return pixels;
}

bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}
