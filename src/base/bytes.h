/* Unaligned loads and stores in either byte order. The caller has checked the bounds. */
#pragma once

#include <byteswap.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline uint16_t load_u16(const void *at, bool swap)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return swap ? bswap_16(value) : value;
}

static inline uint32_t load_u32(const void *at, bool swap)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return swap ? bswap_32(value) : value;
}

static inline uint64_t load_u64(const void *at, bool swap)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return swap ? bswap_64(value) : value;
}

/* @size is 1, 2, 4 or 8. */
static inline uint64_t load_unsigned(const void *at, size_t size, bool swap)
{
	if (size == 4)
		return load_u32(at, swap);
	if (size == 8)
		return load_u64(at, swap);
	return size == 2 ? load_u16(at, swap) : *(const uint8_t *)at;
}

static inline int64_t load_signed(const void *at, size_t size, bool swap)
{
	if (size == 4)
		return (int32_t)load_u32(at, swap);
	if (size == 8)
		return (int64_t)load_u64(at, swap);
	return size == 2 ? (int16_t)load_u16(at, swap) : *(const int8_t *)at;
}

/* Stores the low @size bytes of @value. */
static inline void store_unsigned(void *at, size_t size, uint64_t value, bool swap)
{
	bool big_endian = swap != HOST_BIG_ENDIAN;

	for (size_t i = 0; i < size; i++)
		((uint8_t *)at)[big_endian ? size - 1 - i : i] = (uint8_t)(value >> (8 * i));
}
