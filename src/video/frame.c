#include "video/frame.h"

#include <math.h>
#include <stdio.h>

#include <stdlib.h>

#include "base/mem.h"

enum { LONGEST_HEADER = 128, GREY = 3 };

static int header_number(const char *header, const char *name)
{
    const char *found = strstr(header, name);
    long number = found ? strtol(found + strlen(name), NULL, 10) : 0;
    return number > 0 && number <= FRAME_MAX_SIDE ? (int)number : 0;
}

size_t frame_parse(struct slice bytes, struct frame *frame)
{
    char header[LONGEST_HEADER + 1] = "";
    *frame = (struct frame){0};
    if (bytes.length)
        memcpy(header, bytes.data, MIN_OF(bytes.length, LONGEST_HEADER));
    char *end = strstr(header, "\nENDHDR\n");
    if (!end)
        return bytes.length < LONGEST_HEADER ? LONGEST_HEADER : 0;
    size_t start = (size_t)(end - header) + strlen("\nENDHDR\n");
    *end = '\0';
    int width = header_number(header, "\nWIDTH "), height = header_number(header, "\nHEIGHT ");
    if (!text_starts(header, "P7\n") || !width || !height || header_number(header, "\nDEPTH ") != FRAME_BYTES_A_PIXEL)
        return 0;
    size_t length = start + (size_t)width * (size_t)height * FRAME_BYTES_A_PIXEL;
    *frame = (struct frame){width, height, length <= bytes.length ? (const uint8_t *)bytes.data + start : NULL};
    return length;
}

double frame_sharpness(const struct frame *frame)
{
    const long step = FRAME_BYTES_A_PIXEL, row = frame->width * step;
    int64_t sum = 0, squares = 0;
    if (frame->width < 3 || frame->height < 3)
        return NAN;
    for (long y = 1; y < frame->height - 1; y++)
        for (const uint8_t *at = frame->pixels + y * row + step + GREY, *end = at + row - 2 * step; at < end;
             at += step) {
            int64_t laplacian = at[-row] + at[row] + at[-step] + at[step] - 4 * at[0];
            sum += laplacian;
            squares += laplacian * laplacian;
        }
    double count = (double)(frame->width - 2) * (frame->height - 2), mean = (double)sum / count;
    return (double)squares / count - mean * mean;
}

struct frame_error frame_compare(const struct frame *a, const struct frame *b)
{
    size_t pixels = (size_t)a->width * (size_t)a->height, bytes = pixels * FRAME_BYTES_A_PIXEL;
    uint64_t squares = 0;
    int largest = 0;
    for (size_t at = memcmp(a->pixels, b->pixels, bytes) == 0 ? bytes : 0; at < bytes; at += FRAME_BYTES_A_PIXEL)
        for (size_t channel = 0; channel < 3; channel++) {
            int difference = abs(a->pixels[at + channel] - b->pixels[at + channel]);
            squares += (uint64_t)(difference * difference);
            largest = MAX_OF(largest, difference);
        }
    return (struct frame_error){(double)squares, 3 * (double)pixels, largest};
}

double frame_psnr_db(struct frame_error error)
{
    return error.values == 0    ? NAN
           : error.squares == 0 ? INFINITY
                                : 10 * log10(255.0 * 255 * error.values / error.squares);
}

struct image frame_image(const struct frame *frame, int side)
{
    return image_shrink(frame->pixels, FRAME_BYTES_A_PIXEL, frame->width, frame->height, side);
}

struct image frame_difference_image(const struct frame *a, const struct frame *b, int side)
{
    size_t bytes = (size_t)a->width * (size_t)a->height * FRAME_BYTES_A_PIXEL;
    uint8_t *pixels = mem_resize(NULL, bytes, 1);
    for (size_t at = 0; at < bytes; at++)
        pixels[at] = (uint8_t)MIN_OF(abs(a->pixels[at] - b->pixels[at]) * FRAME_DIFFERENCE_GAIN, 255);
    struct image image = frame_image(&(struct frame){a->width, a->height, pixels}, side);
    free(pixels);
    return image;
}
