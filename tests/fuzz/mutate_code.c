/*
 * libFuzzer's own mutations mostly break a code object, so that no analysis runs. These change a
 * few instructions and leave the rest in place.
 */
#include <elf.h>
#include <string.h>
#include <sys/param.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/random.h"

/* Empty unless `data` has an executable section. */
static Elf64_Shdr find_code(const uint8_t *data, size_t size)
{
	Elf64_Ehdr file = { 0 };
	memcpy(&file, data, MIN(size, sizeof(file)));
	Elf64_Shdr section;
	for (uint64_t at = file.e_shoff; at < size && size - at >= sizeof(section);
	     at += sizeof(section)) {
		memcpy(&section, data + at, sizeof(section));
		if (section.sh_flags & SHF_EXECINSTR && section.sh_offset <= size &&
		    section.sh_size <= size - section.sh_offset)
			return section;
	}
	return (Elf64_Shdr){ 0 };
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	uint64_t state = seed;
	Elf64_Shdr section = find_code(data, size);
	uint32_t words = (uint32_t)(section.sh_size / 4);
	if (words < 2 || !random_below(&state, 4))
		return LLVMFuzzerMutate(data, size, max_size);

	uint8_t *code = data + section.sh_offset;
	uint8_t *place = code + 4 * (size_t)random_below(&state, words - 1);
	size_t length = random_below(&state, 2) ? 4 : 8;
	if (random_below(&state, 2))
		memmove(place, code + 4 * (size_t)random_below(&state, words - 1), length);
	else
		LLVMFuzzerMutate(place, length, length);
	return size;
}
