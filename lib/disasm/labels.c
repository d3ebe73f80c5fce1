#include "lib/disasm/labels.h"

#include <ctype.h>
#include <inttypes.h>

#include "analyzer/load/slices.h"

static bool is_written(const struct wl_elf_section *section)
{
	static const char *const linkers[] = { ".got", ".got.plt", ".relro_padding", ".eh_frame",
					       ".eh_frame_hdr" };
	uint32_t type = section->header.sh_type;
	for (size_t i = 0; i < WL_COUNT_OF(linkers); i++)
		if (strcmp(section->name, linkers[i]) == 0)
			return false;
	return section->header.sh_flags & SHF_ALLOC &&
	       (type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_INIT_ARRAY ||
		type == SHT_FINI_ARRAY);
}

/* In quotes unless it is plain. Null if not every assembler could read it even so. */
static const char *spelled(struct wl_arena *arena, const char *name)
{
	bool is_plain = isalpha((uint8_t)name[0]) || name[0] == '_' ||
			(name[0] == '.' && isalpha((uint8_t)name[1]));
	for (const uint8_t *at = (const uint8_t *)name; *at; at++) {
		bool is_c1_control = at[0] == 0xc2 && at[1] < 0xa0;
		if (*at < ' ' || *at == 0x7f || is_c1_control || *at == '"' || *at == '\\')
			return NULL;
		is_plain &= isalnum(*at) || strchr("_.$", *at);
	}
	return is_plain ? name : wl_arena_printf(arena, "\"%s\"", name);
}

static bool find_sections(struct wl_labels *labels, struct wl_error *error)
{
	const struct wl_tables *tables = &labels->survey->tables;
	for (uint32_t i = 1; i < tables->elf->section_count; i++) {
		struct wl_elf_section section = wl_elf_section(tables->elf, i);
		uint64_t address = tables->object->relocatable ? 0 : section.header.sh_addr;
		if (!is_written(&section))
			continue;
		section.name = spelled(labels->arena, section.name);
		if (!section.name)
			return wl_fail(error,
				       "the name of section %u cannot be written in assembly", i);
		*WL_APPEND(labels->arena, &labels->sections) =
			(struct wl_written_section){ wl_position_in(tables->object, i, address), i,
						     section };
	}
	WL_SORT(&labels->sections, wl_compare_positions);
	return true;
}

const struct wl_written_section *wl_section_near(const struct wl_labels *labels,
						 struct wl_position position)
{
	const struct wl_written_section *all = labels->sections.items;
	size_t count = labels->sections.count;
	struct wl_position key = { position.section,
				   (int64_t)position.address < 0 ? 0 : position.address + 1 };
	size_t before = wl_count_before(all, count, sizeof(*all), key);
	const struct wl_written_section *last =
		before && all[before - 1].at.section == position.section ? &all[before - 1] : NULL;
	const struct wl_written_section *next =
		before < count && all[before].at.section == position.section ? &all[before] : NULL;
	if (!last || !next)
		return last ? last : next;
	uint64_t end = last->at.address + last->elf.header.sh_size;
	return position.address <= end ||
			       position.address - end < next->at.address - position.address
		       ? last
		       : next;
}

/* The nearest place within a section, as a label has it. */
static struct wl_position within(const struct wl_written_section *section, uint64_t address)
{
	uint64_t offset = address - section->at.address;
	if (offset > section->elf.header.sh_size)
		offset = (int64_t)offset < 0 ? 0 : section->elf.header.sh_size;
	return (struct wl_position){ section->index, section->at.address + offset };
}

static void add_label(struct wl_labels *labels, struct wl_position position)
{
	const struct wl_written_section *section = wl_section_near(labels, position);
	if (section)
		*WL_APPEND(labels->arena, &labels->all) =
			(struct wl_asm_label){ .at = within(section, position.address) };
}

static int compare_names(const void *left, const void *right)
{
	const struct wl_symbol_entry *a = *(const struct wl_symbol_entry *const *)left;
	const struct wl_symbol_entry *b = *(const struct wl_symbol_entry *const *)right;
	int order = strcmp(a->name, b->name);
	if (order || (a->binding == STB_LOCAL) != (b->binding == STB_LOCAL))
		return order ? order : a->binding == STB_LOCAL ? 1 : -1;
	order = wl_compare_positions(a, b);
	return order ? order : (a > b) - (a < b);
}

static void add_symbol(struct wl_labels *labels, const struct wl_symbol_entry *symbol,
		       const char *name)
{
	const struct wl_written_section *section = wl_section_near(labels, symbol->at);
	if (section && section->index != symbol->section && section > labels->sections.items)
		section--; /* it is at the very end of its own */
	if (!section || section->index != symbol->section)
		return;
	*WL_APPEND(labels->arena, &labels->all) =
		(struct wl_asm_label){ within(section, symbol->at.address), symbol, name };
	if (symbol->size && symbol->type == STT_FUNC)
		add_label(labels, wl_plus(symbol->at, (int64_t)symbol->size));
}

/* Both tables may have a symbol, and local symbols from different sources may share a name. */
static bool name_symbols(struct wl_labels *labels, struct wl_error *error)
{
	const struct wl_tables *tables = &labels->survey->tables;
	WL_LIST(const struct wl_symbol_entry *) sorted = { 0 };
	labels->names = WL_ZEROED(labels->arena, const char *, tables->symbols.count);
	for (size_t i = 0; i < tables->symbols.count; i++) {
		const struct wl_symbol_entry *symbol = &tables->symbols.items[i];
		if (*symbol->name && symbol->type != STT_SECTION && symbol->type != STT_FILE &&
		    !wl_starts_with(wl_bytes_of_text(symbol->name), WL_MARK_PREFIX))
			*WL_APPEND(labels->arena, &sorted) = symbol;
	}
	if (sorted.count)
		qsort(sorted.items, sorted.count, WL_ITEM_SIZE(&sorted), compare_names);
	const char *name = NULL;
	for (size_t i = 0; i < sorted.count; i++) {
		const struct wl_symbol_entry *symbol = sorted.items[i];
		bool is_taken = i && strcmp(symbol->name, sorted.items[i - 1]->name) == 0;
		if (!is_taken || wl_compare_positions(symbol, sorted.items[i - 1]) != 0) {
			name = spelled(
				labels->arena,
				is_taken ? wl_arena_printf(labels->arena, "%s.%zu", symbol->name, i)
					 : symbol->name);
			if (!name)
				return wl_fail(error,
					       "a symbol's name cannot be written in assembly");
			add_symbol(labels, symbol, name);
		}
		labels->names[symbol - tables->symbols.items] = name;
	}
	return true;
}

const struct wl_relocation_entry *wl_got_entry_at(const struct wl_labels *labels,
						  struct wl_position position)
{
	const struct wl_tables *tables = &labels->survey->tables;
	const struct wl_written_section *section = wl_section_near(labels, position);
	bool is_written_out =
		section && position.address - section->at.address < section->elf.header.sh_size;
	return tables->object->relocatable || is_written_out
		       ? NULL
		       : wl_relocation_within(tables, position, 1);
}

bool wl_is_symbolic(const struct wl_labels *labels, const struct wl_distance *distance)
{
	const struct wl_written_section *home = wl_section_near(labels, distance->holder);
	const struct wl_written_section *target = wl_section_near(labels, distance->to);
	if (distance->is_hint || distance->is_fixed || !target ||
	    wl_section_near(labels, distance->from) != home)
		return false;
	if (distance->field == WL_IN_BRANCH)
		return target == home &&
		       wl_code_section_at(labels->survey->tables.object, wl_plus(distance->to, -1));
	return distance->field == WL_IN_CONSTANTS && (target == home || !distance->is_subtracted);
}

static const char *name_of(const struct wl_labels *labels, const struct wl_symbol_entry *symbol)
{
	const struct wl_tables *tables = &labels->survey->tables;
	return *symbol->name ? labels->names[symbol - tables->symbols.items] : NULL;
}

/* Of a relocation that names no symbol. */
static struct wl_position referent_of(const struct wl_relocation_entry *relocation)
{
	struct wl_position base = relocation->type == WL_R_RELATIVE64 ? (struct wl_position){ 0 }
								      : relocation->symbol->at;
	return wl_plus(base, relocation->addend);
}

static void add_references(struct wl_labels *labels)
{
	const struct wl_survey *survey = labels->survey;
	for (size_t i = 0; i < survey->distances.count; i++) {
		const struct wl_distance *distance = &survey->distances.items[i];
		bool is_symbolic = wl_is_symbolic(labels, distance);
		if (is_symbolic || distance->field == WL_IN_RELOCATION)
			add_label(labels, distance->to);
		if (is_symbolic && distance->field != WL_IN_BRANCH)
			add_label(labels, distance->from);
	}
	for (size_t i = 0; i < survey->tables.relocations.count; i++) {
		const struct wl_relocation_entry *relocation = &survey->tables.relocations.items[i];
		if (!name_of(labels, relocation->symbol) && !wl_is_pc_relative(relocation->type))
			add_label(labels, referent_of(relocation));
	}
	const struct wl_object *object = survey->tables.object;
	for (size_t i = 0; i < object->function_count; i++)
		add_label(labels, wl_start_of_function(object, &object->functions[i]));
	for (size_t i = 0; i < labels->sections.count; i++)
		*WL_APPEND(labels->arena, &labels->all) =
			(struct wl_asm_label){ .at = { labels->sections.items[i].index,
						       labels->sections.items[i].at.address } };
}

static int compare_labels(const void *left, const void *right)
{
	const struct wl_asm_label *a = left;
	const struct wl_asm_label *b = right;
	int order = wl_compare_positions(a, b);
	return order || (a->name && b->name) ? (order ? order : strcmp(a->name, b->name))
					     : !a->name - !b->name;
}

/* A branch may use it: it needs no relocation, and cannot be taken for a register. */
static bool is_plain_label(const struct wl_asm_label *label)
{
	return !label->symbol ||
	       (label->symbol->binding == STB_LOCAL && label->symbol->type == STT_NOTYPE &&
		(wl_has_prefix(label->name, "label") || isupper((uint8_t)label->name[0])));
}

bool wl_make_labels(struct wl_arena *arena, const struct wl_survey *survey,
		    struct wl_labels *labels, struct wl_error *error)
{
	*labels = (struct wl_labels){ .arena = arena, .survey = survey };
	if (!find_sections(labels, error) || !name_symbols(labels, error))
		return false;
	add_references(labels);
	WL_SORT(&labels->all, compare_labels);

	size_t kept = 0;
	bool has_plain = false;
	for (size_t i = 0; i < labels->all.count; i++) {
		struct wl_asm_label label = labels->all.items[i];
		has_plain &=
			kept && wl_compare_positions(&label, &labels->all.items[kept - 1]) == 0;
		if (label.symbol || !has_plain)
			labels->all.items[kept++] = label;
		has_plain |= is_plain_label(&label);
	}
	labels->all.count = kept;
	return true;
}

void wl_put_label(struct wl_text *text, const struct wl_labels *labels,
		  const struct wl_asm_label *label)
{
	if (label->name)
		wl_put(text, label->name);
	else if (labels->survey->tables.object->relocatable || labels->sections.count > 1)
		wl_printf(text, ".L%" PRIu32 "_%" PRIx64, label->at.section, label->at.address);
	else
		wl_printf(text, ".L_%" PRIx64, label->at.address);
}

static void put_addend(struct wl_text *text, const char *suffix, int64_t addend)
{
	wl_put(text, suffix);
	if (addend)
		wl_printf(text, "%+" PRId64, addend);
}

void wl_put_label_of(struct wl_text *text, const struct wl_labels *labels,
		     struct wl_position position, const char *suffix, int64_t addend)
{
	const struct wl_written_section *section = wl_section_near(labels, position);
	if (!section) {
		wl_printf(text, "%" PRIu64, position.address + (uint64_t)addend);
		return;
	}
	/* Each section starts with such a label. */
	const struct wl_asm_label *label =
		labels->all.items + wl_count_before(labels->all.items, labels->all.count,
						    sizeof(*label),
						    wl_plus(within(section, position.address), 1));
	while (!is_plain_label(--label))
		;
	wl_put_label(text, labels, label);
	put_addend(text, suffix,
		   (int64_t)((uint64_t)addend + position.address - label->at.address));
}

void wl_put_referent(struct wl_text *text, const struct wl_labels *labels,
		     const struct wl_relocation_entry *relocation, const char *suffix,
		     int64_t addend)
{
	const char *name = name_of(labels, relocation->symbol);
	if (!name) {
		wl_put_label_of(text, labels, referent_of(relocation), suffix, addend);
		return;
	}
	wl_put(text, name);
	put_addend(text, suffix, (int64_t)((uint64_t)relocation->addend + (uint64_t)addend));
}
