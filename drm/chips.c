#include "drm/chips.h"

#include "analyzer/base/bytes.h"

#define GC(major, minor, revision) ((major) << 16 | (minor) << 8 | (revision))

/* Linux, kgd2kfd_probe(). The digits of the graphics core's version are not those of the name. */
static const struct {
	uint32_t version;
	char name[8];
} cores[] = {
	{ GC(9, 0, 1), "gfx900" },   { GC(9, 1, 0), "gfx902" },	  { GC(9, 2, 2), "gfx902" },
	{ GC(9, 2, 1), "gfx904" },   { GC(9, 3, 0), "gfx90c" },	  { GC(9, 4, 0), "gfx906" },
	{ GC(9, 4, 1), "gfx908" },   { GC(9, 4, 2), "gfx90a" },	  { GC(9, 4, 3), "gfx942" },
	{ GC(9, 4, 4), "gfx942" },   { GC(9, 5, 0), "gfx950" },	  { GC(10, 1, 10), "gfx1010" },
	{ GC(10, 1, 2), "gfx1011" }, { GC(10, 1, 1), "gfx1012" }, { GC(10, 1, 3), "gfx1013" },
	{ GC(10, 1, 4), "gfx1013" }, { GC(10, 3, 0), "gfx1030" }, { GC(10, 3, 2), "gfx1031" },
	{ GC(10, 3, 4), "gfx1032" }, { GC(10, 3, 1), "gfx1033" }, { GC(10, 3, 5), "gfx1034" },
	{ GC(10, 3, 3), "gfx1035" }, { GC(10, 3, 6), "gfx1036" }, { GC(10, 3, 7), "gfx1036" },
	{ GC(11, 0, 0), "gfx1100" }, { GC(11, 0, 3), "gfx1101" }, { GC(11, 0, 2), "gfx1102" },
	{ GC(11, 0, 1), "gfx1103" }, { GC(11, 0, 4), "gfx1103" }, { GC(11, 5, 0), "gfx1150" },
	{ GC(11, 5, 1), "gfx1151" }, { GC(11, 5, 2), "gfx1152" }, { GC(11, 5, 3), "gfx1153" },
	{ GC(12, 0, 0), "gfx1200" }, { GC(12, 0, 1), "gfx1201" }, { GC(12, 1, 0), "gfx1250" },
};

/*
 * The chips that kernels without a version can drive, each with its lowest revision, ascending
 * within a family. Linux, soc15_common_early_init() and nv_common_early_init().
 */
static const struct {
	uint8_t family, revision;
	char name[8];
} revisions[] = {
	{ 141, 0x01, "gfx900" },  { 141, 0x14, "gfx904" },  { 141, 0x28, "gfx906" },
	{ 141, 0x32, "gfx908" },  { 141, 0x3c, "gfx90a" },  { 141, 0x46, "gfx942" },
	{ 141, 0x50, "gfx950" },  { 142, 0x01, "gfx902" },  { 142, 0x91, "gfx90c" },
	{ 143, 0x01, "gfx1010" }, { 143, 0x0a, "gfx1011" }, { 143, 0x14, "gfx1012" },
	{ 143, 0x28, "gfx1030" }, { 143, 0x32, "gfx1031" }, { 143, 0x3c, "gfx1032" },
	{ 143, 0x46, "gfx1034" }, { 143, 0x82, "gfx1013" }, { 144, 0x01, "gfx1033" },
	{ 146, 0x01, "gfx1035" }, { 149, 0x01, "gfx1036" }, { 151, 0x01, "gfx1036" },
};

const char *wl_chip_name(uint32_t gc_version, uint32_t family, uint32_t revision)
{
	const char *name = NULL;
	for (size_t i = 0; i < WL_COUNT_OF(cores); i++)
		if (cores[i].version == gc_version)
			name = cores[i].name;
	/* An unlisted version is a newer chip, whose revision would pass for an older one's. */
	for (size_t i = 0; !gc_version && i < WL_COUNT_OF(revisions); i++)
		if (revisions[i].family == family && revisions[i].revision <= revision)
			name = revisions[i].name;
	return name;
}
