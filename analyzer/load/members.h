/*
 * The members of an archive by name, for the files that one of them refers to. The archive is not
 * read for this until one is asked for. Any thread may ask.
 */
#ifndef WL_LOAD_MEMBERS_H
#define WL_LOAD_MEMBERS_H

#include "analyzer/load/store.h"
#include "analyzer/load/stream.h"

struct wl_members;

struct wl_member {
	const char *name;
	const char *link;	    /* the member that it stands for, or null */
	bool link_is_relative;	    /* to its own directory, as a symbolic link is */
	struct wl_stream *contents; /* unless it is a link */
};

/* Calls wl_offer_member() for each member of `archive`, until that returns false. */
typedef void wl_list_members(struct wl_bytes archive, struct wl_members *members);
bool wl_offer_member(struct wl_members *members, const struct wl_member *member);

/* `archive` lies in `store`. Null without memory. */
struct wl_members *wl_members_new(struct wl_store *store, struct wl_bytes archive,
				  wl_list_members *list);
/* Both take null. */
struct wl_members *wl_members_share(struct wl_members *members);
void wl_members_release(struct wl_members *members);

/* The same store for the same member; release it. Null if there is none, or it is unreadable. */
struct wl_store *wl_read_member(struct wl_members *members, const char *path);

#endif
