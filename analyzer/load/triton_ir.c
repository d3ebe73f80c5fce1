/* MLIR prints an operation on one line, indents by nesting, and names layouts at the top. */
#include "analyzer/load/triton_ir.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/text/encoding.h"

enum {
	MOST_LAYOUTS = 256,
	MOST_OPEN_SCOPES = 16, /* a loop that lies deeper counts as part of the one around it */
	MOST_SIZE = 1 << 24,
	WMMA_SIZE = 16, /* M and N, where the layout has no instrShape */
};

/* Each of `owners` takes `block` elements in turn, in each dimension. */
struct layout {
	const char *name;
	bool is_matrix; /* the owners are waves; otherwise they are threads */
	struct wl_tile owners, block;
	struct wl_tile least; /* what an owner works on, however small the tensor is */
};

struct tensor {
	struct wl_tile shape;
	double element_bytes;
	const struct layout *layout; /* null if it is of another kind */
};

struct open_scope {
	struct wl_tiled_scope sum;
	size_t indent;
	double largest[WL_TILED_WORK_COUNT];
};

struct reader {
	struct wl_tiling *tiling;
	struct layout layouts[MOST_LAYOUTS];
	struct open_scope open[MOST_OPEN_SCOPES];
	size_t layout_count, depth;
	double waves;
	bool has_function, has_unknown_dot;
};

/* What follows `key`, or "". */
static const char *after(const char *text, const char *key)
{
	const char *found = strstr(text, key);
	return found ? found + strlen(key) : "";
}

/* Numbers with `separator` between them. Too many, or one out of range, give rank 0. */
static struct wl_tile read_sizes(const char *text, const char *separator)
{
	struct wl_tile tile = { 0 };
	while (isdigit((unsigned char)*text)) {
		char *end = NULL;
		unsigned long size = strtoul(text, &end, 10);
		if (!size || size > MOST_SIZE || tile.rank == WL_MOST_TILE_DIMENSIONS)
			return (struct wl_tile){ 0 };
		tile.sizes[tile.rank++] = (uint32_t)size;
		text = wl_has_prefix(end, separator) ? end + strlen(separator) : "";
	}
	return tile;
}

static uint32_t size_or_one(const struct wl_tile *tile, uint32_t dimension)
{
	return dimension < tile->rank ? tile->sizes[dimension] : 1;
}

static double elements(const struct wl_tile *tile)
{
	double product = 1;
	for (uint32_t i = 0; i < tile->rank; i++)
		product *= tile->sizes[i];
	return product;
}

static struct wl_tile multiplied(struct wl_tile tile, struct wl_tile factors)
{
	for (uint32_t i = 0; i < tile.rank; i++)
		tile.sizes[i] = (uint32_t)MIN((uint64_t)tile.sizes[i] * size_or_one(&factors, i),
					      (uint64_t)MOST_SIZE);
	return tile;
}

/*
 * Newer WMMA layouts give, for each bit of a wave's number, how many instructions further on its
 * part lies: [0, 1], [1, 0]]. Rank 0 unless each is a step in just one dimension.
 */
static struct wl_tile read_wave_steps(const char *text, struct wl_tile *tiles_per_wave)
{
	struct wl_tile waves = { 0 };
	for (; *text == '['; text += strspn(text, ", ")) {
		uint32_t rank = 0;
		uint32_t moved = 0;
		for (; *text != ']'; rank++) {
			char *end = NULL;
			unsigned long step = strtoul(text + 1, &end, 10);
			if (end == text + 1 || !*end || step > MOST_SIZE ||
			    rank == WL_MOST_TILE_DIMENSIONS || waves.sizes[rank] > MOST_SIZE)
				return (struct wl_tile){ 0 };
			uint32_t *tiles = &tiles_per_wave->sizes[rank];
			if (waves.sizes[rank] <= 1 || (step && step < *tiles))
				*tiles = (uint32_t)MAX(step, 1);
			waves.sizes[rank] = MAX(waves.sizes[rank], 1) * (step ? 2 : 1);
			moved += step > 0;
			text = end;
		}
		if (moved != 1 || (waves.rank && rank != waves.rank))
			return (struct wl_tile){ 0 };
		waves.rank = tiles_per_wave->rank = rank;
		text++;
	}
	return waves;
}

static void read_layout(struct reader *reader, char *line)
{
	struct wl_tile waves = read_sizes(after(line, "warpsPerCTA = ["), ", ");
	struct wl_tile tiles = read_sizes(after(line, "tilesPerWarp = ["), ", ");
	const char *steps = after(after(line, "ctaLayout = {"), "warp = [");
	if (*steps == ']') /* one wave */
		waves = (struct wl_tile){ { 1, 1 }, 2 };
	else if (*steps)
		waves = read_wave_steps(steps, &tiles);
	struct layout layout = { .name = line, .owners = waves };
	layout.is_matrix = strstr(line, ".amd_mfma<") || strstr(line, ".amd_wmma<");
	if (layout.is_matrix && waves.rank >= 2) {
		struct wl_tile shape = read_sizes(after(line, "instrShape = ["), ", ");
		layout.least.rank = waves.rank;
		for (uint32_t i = 0; i < waves.rank; i++)
			layout.least.sizes[i] = 1;
		for (uint32_t i = 0; i < 2; i++)
			layout.least.sizes[waves.rank - 2 + i] =
				shape.rank >= 2 ? shape.sizes[i] : WMMA_SIZE;
		layout.block = multiplied(layout.least, tiles);
	} else if (strstr(line, ".blocked<") && waves.rank) {
		layout.owners =
			multiplied(waves, read_sizes(after(line, "threadsPerWarp = ["), ", "));
		layout.block = read_sizes(after(line, "sizePerThread = ["), ", ");
	} else {
		return;
	}
	line[strcspn(line, " ")] = '\0';
	reader->waves = elements(&waves);
	if (reader->layout_count < MOST_LAYOUTS)
		reader->layouts[reader->layout_count++] = layout;
}

/* The first in `text`, such as tensor<64x32xf16, #blocked> or tensor<64x!tt.ptr<f16>, #blocked>. */
static struct tensor read_tensor(const struct reader *reader, const char *text)
{
	text = after(text, "tensor<");
	struct tensor tensor = { .shape = read_sizes(text, "x") };
	const char *name = after(text, ", ");
	const char *type = text + strspn(text, "0123456789x");
	unsigned long bits = strtoul(type + strcspn(type, "0123456789,"), NULL, 10);
	tensor.element_bytes = (double)MIN(MAX(bits, 8), 64) / 8;
	size_t length = strcspn(name, ">");
	for (size_t i = 0; i < reader->layout_count; i++) {
		const struct layout *layout = &reader->layouts[i];
		if (strncmp(layout->name, name, length) == 0 && !layout->name[length] &&
		    layout->owners.rank == tensor.shape.rank)
			tensor.layout = layout;
	}
	return tensor;
}

/* Owners that lie past the end of the tensor wrap around, and get a copy of another's part. */
static double times_done(const struct tensor *tensor)
{
	const struct layout *layout = tensor->layout;
	double times = 1;
	for (uint32_t i = 0; i < tensor->shape.rank; i++) {
		uint32_t size = tensor->shape.sizes[i];
		uint32_t block = size_or_one(&layout->block, i);
		uint32_t parts = (size + block - 1) / block;
		times *= MAX(1, (double)layout->owners.sizes[i] / parts);
		times *= MAX(1, (double)size_or_one(&layout->least, i) / size);
	}
	return times;
}

/* `amount` is the workgroup's. With 0 `times`, only the tile is noted. */
static void add_work(struct reader *reader, enum wl_tiled_work work, double amount, double times,
		     struct wl_tile tile)
{
	for (struct open_scope *scope = reader->open; scope <= reader->open + reader->depth;
	     scope++) {
		scope->sum.needed[work] += times > 0 ? amount / reader->waves : 0;
		scope->sum.issued[work] += amount * times / reader->waves;
		if (amount <= scope->largest[work])
			continue;
		scope->largest[work] = amount;
		if (work == WL_TILED_FLOPS || !scope->largest[WL_TILED_FLOPS])
			scope->sum.tile = tile;
	}
}

/* : A [, its scale] * B [, its scale] -> the result. A scaled dot packs two FP4 into a byte. */
static void read_dot(struct reader *reader, const char *operation)
{
	const char *types = after(operation, " : ");
	struct wl_tile left = read_tensor(reader, types).shape;
	struct tensor result = read_tensor(reader, after(types, " -> "));
	if (!result.layout || !left.rank || result.shape.rank == WL_MOST_TILE_DIMENSIONS) {
		reader->has_unknown_dot = true;
		return;
	}
	struct wl_tile tile = result.shape;
	tile.sizes[tile.rank++] =
		left.sizes[left.rank - 1] * (strstr(operation, "lhs = e2m1") ? 2 : 1);
	/* In a blocked layout it is done with FMAs, which are no matrix FLOPs. */
	add_work(reader, WL_TILED_FLOPS, 2 * elements(&tile),
		 result.layout->is_matrix ? times_done(&result) : 0, tile);
}

static bool is_access(const char *operation)
{
	const char *name = after(operation, ".");
	return wl_has_prefix(operation, "tt.load ") || wl_has_prefix(operation, "tt.store ") ||
	       wl_has_prefix(operation, "tt.atomic_") || wl_has_prefix(name, "buffer_") ||
	       wl_has_prefix(name, "async_copy_global_to_local ");
}

static void read_access(struct reader *reader, const char *operation)
{
	struct tensor tensor = read_tensor(reader, after(operation, " : "));
	if (tensor.shape.rank)
		add_work(reader, WL_TILED_BYTES, elements(&tensor.shape) * tensor.element_bytes,
			 tensor.layout ? times_done(&tensor) : 1, tensor.shape);
}

static bool do_the_same(const struct wl_tiled_scope *a, const struct wl_tiled_scope *b)
{
	for (unsigned work = 0; work < WL_TILED_WORK_COUNT; work++)
		if (a->issued[work] != b->issued[work] || a->needed[work] != b->needed[work])
			return false;
	return true;
}

static void close_loop(struct reader *reader)
{
	struct wl_tiling *tiling = reader->tiling;
	const struct wl_tiled_scope *loop = &reader->open[reader->depth--].sum;
	for (uint32_t i = 1; i < tiling->count; i++)
		if (do_the_same(&tiling->scopes[i], loop))
			return;
	if (loop->tile.rank && tiling->count < WL_MOST_TILED_SCOPES)
		tiling->scopes[tiling->count++] = *loop;
}

static void read_line(struct reader *reader, char *line)
{
	size_t indent = strspn(line, " \t");
	const char *operation = line[indent] == '%' ? after(line, " = ") : line + indent;
	bool continues_loop = !*operation || *operation == '^' || wl_has_prefix(operation, "} do");
	while (reader->depth && !continues_loop && indent <= reader->open[reader->depth].indent)
		close_loop(reader);

	if (*line == '#') {
		read_layout(reader, line);
	} else if (wl_has_prefix(operation, "tt.func ")) {
		reader->has_function = true;
	} else if (wl_has_prefix(operation, "scf.for ") || wl_has_prefix(operation, "scf.while ")) {
		if (reader->depth + 1 < MOST_OPEN_SCOPES)
			reader->open[++reader->depth] = (struct open_scope){ .indent = indent };
	} else if (wl_has_prefix(operation, "tt.dot ") ||
		   wl_has_prefix(operation, "tt.dot_scaled ")) {
		read_dot(reader, operation);
	} else if (is_access(operation)) {
		read_access(reader, operation);
	}
}

static bool read_lines(char *text, struct wl_tiling *tiling, struct wl_error *error)
{
	struct wl_tiling read = { .count = 1 };
	struct reader reader = { .tiling = &read, .waves = 1 };
	char *rest = NULL;
	for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		read_line(&reader, line);
	if (!reader.has_function)
		return wl_fail(error, "it is not Triton's IR: it has no tt.func");
	if (reader.depth)
		return wl_fail(error, "it ends within a loop");
	read.scopes[0] = reader.open[0].sum;
	if (!reader.has_unknown_dot)
		*tiling = read;
	return true;
}

bool wl_read_triton_ir(struct wl_bytes text, struct wl_tiling *tiling, struct wl_error *error)
{
	*tiling = (struct wl_tiling){ 0 };
	if (text.size > WL_MAX_LAUNCH_FILE_BYTES)
		return wl_fail(error, "it is over the limit of 16 MiB");
	char *string = wl_string_of_text(text, error);
	bool sound = string && read_lines(string, tiling, error);
	free(string);
	return sound;
}
