#include "analyzer/load/members.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/limits.h"

enum {
	/* Kept while the names are listed, since each member that is not costs a further pass. */
	LARGEST_KEPT_UNASKED = 64 << 10,
	MOST_LINKS = 8,
};

struct listed_member {
	char *name, *link;
	size_t number;
	struct wl_store *contents; /* null until it is read */
	bool was_asked_for;
};

struct wl_members {
	atomic_size_t users;
	struct wl_store *store;
	struct wl_bytes archive;
	wl_list_members *list;

	pthread_mutex_t lock; /* for all that follows */
	bool is_listed;
	void *entries;		      /* a tsearch() tree */
	size_t offered;		      /* in this pass */
	struct listed_member *wanted; /* by this pass; null in the first */
	uint64_t kept_bytes;
};

/* Without empty parts, "." and "..". Nothing is above the root. Null without memory. */
static char *normal_path(const char *path)
{
	char *normal = malloc(strlen(path) + 1);
	size_t length = 0;
	while (normal && *path) {
		size_t part = strcspn(path, "/");
		if (part == 2 && path[0] == '.' && path[1] == '.') {
			const char *slash = memrchr(normal, '/', length);
			length = slash ? (size_t)(slash - normal) : 0;
		} else if (part > 1 || (part == 1 && path[0] != '.')) {
			if (length)
				normal[length++] = '/';
			memcpy(normal + length, path, part);
			length += part;
		}
		path += part + (path[part] == '/');
	}
	if (normal)
		normal[length] = '\0';
	return normal;
}

static int compare_entries(const void *left, const void *right)
{
	return strcmp(((const struct listed_member *)left)->name,
		      ((const struct listed_member *)right)->name);
}

static void free_entry(void *item)
{
	struct listed_member *entry = item;
	wl_store_release(entry->contents);
	free(entry->name);
	free(entry->link);
	free(entry);
}

static void keep(struct wl_members *members, struct listed_member *entry, struct wl_stream *stream,
		 uint64_t largest, uint64_t most_in_all)
{
	struct wl_error ignored;
	if (stream->size > largest || members->kept_bytes + stream->size > most_in_all)
		return;
	members->kept_bytes += stream->size;
	uint8_t *data = malloc(stream->size + 1);
	if (data && wl_read_stream(stream, data, stream->size, &ignored))
		entry->contents = wl_store_adopt(data, stream->size, &ignored);
	else
		free(data);
}

/* Of two with one name the later counts, as when the archive is unpacked. */
static void add_entry(struct wl_members *members, const struct wl_member *member)
{
	struct listed_member *entry = malloc(sizeof(*entry));
	if (!entry)
		return;
	*entry = (struct listed_member){ .name = normal_path(member->name),
					 .number = members->offered };
	struct listed_member **node =
		entry->name ? tsearch(entry, &members->entries, compare_entries) : NULL;
	if (!node) {
		free_entry(entry);
		return;
	}
	if (*node != entry)
		free_entry(*node);
	*node = entry;

	if (member->link)
		entry->link =
			wl_path_beside(member->link_is_relative ? member->name : "", member->link);
	else
		keep(members, entry, member->contents, LARGEST_KEPT_UNASKED, WL_MAX_ASSEMBLY_BYTES);
}

bool wl_offer_member(struct wl_members *members, const struct wl_member *member)
{
	struct listed_member *wanted = members->wanted;
	members->offered++;
	if (!wanted) {
		add_entry(members, member);
		return members->offered < WL_MAX_OBJECTS_PER_FILE;
	}
	if (members->offered == wanted->number && !member->link)
		keep(members, wanted, member->contents, WL_MAX_ASSEMBLY_BYTES,
		     WL_MAX_INCLUDED_MEMBER_BYTES);
	return members->offered < wanted->number;
}

static void pass_through(struct wl_members *members, struct listed_member *wanted)
{
	members->offered = 0;
	members->wanted = wanted;
	members->list(members->archive, members);
}

static struct listed_member *find_entry(const struct wl_members *members, const char *path)
{
	for (unsigned links = 0; links <= MOST_LINKS; links++) {
		struct listed_member key = { .name = normal_path(path) };
		struct listed_member **node =
			key.name ? tfind(&key, &members->entries, compare_entries) : NULL;
		free(key.name);
		if (!node || !(*node)->link)
			return node ? *node : NULL;
		path = (*node)->link;
	}
	return NULL;
}

struct wl_store *wl_read_member(struct wl_members *members, const char *path)
{
	pthread_mutex_lock(&members->lock);
	if (!members->is_listed)
		pass_through(members, NULL);
	members->is_listed = true;

	struct listed_member *entry = find_entry(members, path);
	if (entry && !entry->contents && !entry->was_asked_for) {
		entry->was_asked_for = true;
		pass_through(members, entry);
	}
	struct wl_store *contents = entry ? wl_store_share(entry->contents) : NULL;
	pthread_mutex_unlock(&members->lock);
	return contents;
}

struct wl_members *wl_members_new(struct wl_store *store, struct wl_bytes archive,
				  wl_list_members *list)
{
	struct wl_members *members = malloc(sizeof(*members));
	if (!members)
		return NULL;
	*members = (struct wl_members){
		.users = 1,
		.store = wl_store_share(store),
		.archive = archive,
		.list = list,
	};
	pthread_mutex_init(&members->lock, NULL);
	return members;
}

struct wl_members *wl_members_share(struct wl_members *members)
{
	if (members)
		atomic_fetch_add(&members->users, 1);
	return members;
}

void wl_members_release(struct wl_members *members)
{
	if (!members || atomic_fetch_sub(&members->users, 1) > 1)
		return;
	tdestroy(members->entries, free_entry);
	wl_store_release(members->store);
	pthread_mutex_destroy(&members->lock);
	free(members);
}
