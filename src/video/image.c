#include "video/image.h"

#include <string.h>
#include <zlib.h>

#include <stdlib.h>

#include "base/mem.h"

struct image image_new(int width, int height)
{
    static unsigned long made;
    return (struct image){width, height, mem_array((size_t)width * (size_t)height + 1, 3), ++made};
}

void image_free(struct image *image)
{
    free(image->pixels);
    *image = (struct image){0};
}

struct image image_resample(const uint8_t *pixels, int stride, int width, int height, int new_width, int new_height)
{
    struct image image = image_new(new_width, new_height);
    uint8_t *out = image.pixels;
    for (long y = 0; y < new_height; y++) {
        long top = y * height / new_height, bottom = MAX_OF((y + 1) * height / new_height, top + 1);
        for (long x = 0; x < new_width; x++) {
            long left = x * width / new_width, right = MAX_OF((x + 1) * width / new_width, left + 1);
            uint64_t sums[3] = {0}, count = (uint64_t)((bottom - top) * (right - left));
            for (long row = top; row < bottom; row++)
                for (const uint8_t *in = pixels + (row * width + left) * stride, *end = in + (right - left) * stride;
                     in < end; in += stride)
                    for (int channel = 0; channel < 3; channel++)
                        sums[channel] += in[channel];
            for (int channel = 0; channel < 3; channel++)
                *out++ = (uint8_t)((sums[channel] + count / 2) / count);
        }
    }
    return image;
}

struct image image_shrink(const uint8_t *pixels, int stride, int width, int height, int side)
{
    int longest = MAX_OF(MAX_OF(width, height), side);
    return image_resample(pixels, stride, width, height, MAX_OF(width * side / longest, 1),
                          MAX_OF(height * side / longest, 1));
}

void image_paste(struct image *onto, const struct image *image, int x, int y, int width, int height)
{
    if (!image->pixels || x + width > onto->width || y + height > onto->height)
        return;
    struct image scaled = image_resample(image->pixels, 3, image->width, image->height, width, height);
    for (long row = 0; row < height; row++)
        memcpy(onto->pixels + ((y + row) * onto->width + x) * 3, scaled.pixels + row * width * 3, (size_t)width * 3);
    image_free(&scaled);
}

static void add_word(struct buf *out, uint32_t word)
{
    const uint8_t bytes[] = {(uint8_t)(word >> 24U), (uint8_t)(word >> 16U), (uint8_t)(word >> 8U), (uint8_t)word};
    buf_add(out, bytes, sizeof bytes);
}

static void add_chunk(struct buf *out, const char *type, const struct buf *data)
{
    add_word(out, (uint32_t)data->length);
    size_t start = out->length;
    buf_add_text(out, type);
    buf_add(out, buf_text(data), data->length);
    add_word(out, (uint32_t)crc32(0, (const Bytef *)out->data + start, (uInt)(out->length - start)));
}

void image_add_png(struct buf *out, const struct image *image)
{
    static const uint8_t eight_bit_rgb[] = {8, 2, 0, 0, 0};
    struct buf header = {0}, rows = {0}, packed = {0};
    size_t row_bytes = (size_t)image->width * 3;
    add_word(&header, (uint32_t)image->width);
    add_word(&header, (uint32_t)image->height);
    buf_add(&header, eight_bit_rgb, sizeof eight_bit_rgb);
    for (size_t row = 0; row < (size_t)image->height; row++) {
        buf_add(&rows, "", 1); /* no filter */
        buf_add(&rows, image->pixels + row * row_bytes, row_bytes);
    }
    uLongf size = compressBound(rows.length);
    compress2((Bytef *)buf_reserve(&packed, size), &size, (const Bytef *)rows.data, rows.length, Z_BEST_SPEED);
    buf_commit(&packed, size);
    buf_add_text(out, "\x89PNG\r\n\x1a\n");
    add_chunk(out, "IHDR", &header);
    add_chunk(out, "IDAT", &packed);
    add_chunk(out, "IEND", &(struct buf){0});
    buf_free(&header);
    buf_free(&rows);
    buf_free(&packed);
}
