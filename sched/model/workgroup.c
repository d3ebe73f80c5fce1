#include "sched/model/workgroup.h"

#include <string.h>
#include <sys/param.h>

#include "analyzer/values/values.h"

/* For each block: the waves of the workgroup that can get there, as bits. */
static const uint32_t *waves_by_block(struct wl_arena *arena, const struct wl_code *code,
				      unsigned *known_waves)
{
	const struct wl_values *values = wl_find_values(arena, code, WL_ALL_BLOCKS, NULL);
	uint32_t *waves = WL_ZEROED(arena, uint32_t, code->block_count);
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		waves[values->copies[c]->block] |= state->waves;
	}
	*known_waves = values->launch.group.waves;
	return waves;
}

static void find_roles(struct wl_arena *arena, const struct wl_code *code,
		       struct wl_workgroup_paths *paths)
{
	unsigned known_waves = 0;
	const uint32_t *waves = waves_by_block(arena, code, &known_waves);
	for (unsigned mate = 0; mate < paths->mates; mate++) {
		unsigned wave = mate * paths->simds % known_waves;
		bool *reaches = WL_NEW(arena, bool, code->block_count);
		/* What no wave reaches is timed as in any other function. */
		for (uint32_t block = 0; block < code->block_count; block++)
			reaches[block] = !waves[block] || waves[block] >> wave & 1;
		struct wl_wave_role *role = paths->roles;
		while (role != paths->roles + paths->role_count &&
		       memcmp(role->reaches, reaches, code->block_count) != 0)
			role++;
		paths->role_count += role == paths->roles + paths->role_count;
		role->reaches = reaches;
		paths->role_of[mate] = role;
	}
}

static bool runs(const struct wl_workgroup_paths *paths, const struct wl_wave_role *role,
		 uint32_t scope)
{
	return scope == paths->loops->count || !role->reaches ||
	       role->reaches[paths->loops->loops[scope].header];
}

static void list_own_loops(struct wl_arena *arena, struct wl_workgroup_paths *paths, unsigned r)
{
	const struct wl_wave_role *role = &paths->roles[r];
	paths->own_loop_places[r] = WL_ZEROED(arena, uint32_t, paths->loops->count);
	for (uint32_t loop = 0; loop < paths->loops->count; loop++) {
		bool all_run = true;
		for (unsigned other = 0; other < paths->role_count; other++)
			all_run &= runs(paths, &paths->roles[other], loop);
		if (all_run || !runs(paths, role, loop) || !role->routes.scopes[loop].main.barriers)
			continue;
		paths->own_loop_places[r][loop] = (uint32_t)paths->own_loops[r].count;
		*WL_APPEND(arena, &paths->own_loops[r]) = loop;
	}
}

const struct wl_workgroup_paths *wl_find_paths(struct wl_arena *arena, const struct wl_code *code,
					       const struct wl_loops *loops,
					       const struct wl_resources *resources,
					       unsigned waves_per_simd)
{
	struct wl_workgroup_paths *paths = WL_ZEROED(arena, struct wl_workgroup_paths, 1);
	paths->loops = loops;
	paths->simds = wl_simds_of_workgroup(code->processor, resources);
	/* Without barriers, nothing ties a workgroup's waves together. */
	unsigned mates = code->is_kernel && code->classes & WL_BARRIER && resources->workgroup_size
				 ? howmany(wl_waves_of_workgroup(resources), paths->simds)
				 : 1;
	paths->mates = MIN(MIN(mates, waves_per_simd), WL_MAX_MATES);
	if (paths->mates > 1 && loops->count) {
		find_roles(arena, code, paths);
	} else {
		paths->role_count = 1;
		for (unsigned mate = 0; mate < paths->mates; mate++)
			paths->role_of[mate] = paths->roles;
	}
	for (unsigned r = 0; r < paths->role_count; r++)
		paths->roles[r].routes =
			wl_find_routes(arena, code, loops, paths->roles[r].reaches);
	for (unsigned r = 0; r < paths->role_count && paths->role_count > 1; r++)
		list_own_loops(arena, paths, r);
	return paths;
}

static const struct wl_wave_role *timed_role(const struct wl_workgroup_paths *paths, uint32_t scope)
{
	const struct wl_wave_role *best = NULL;
	for (const struct wl_wave_role *role = paths->roles;
	     role != paths->roles + paths->role_count; role++)
		if (runs(paths, role, scope) &&
		    (!best ||
		     role->routes.scopes[scope].length > best->routes.scopes[scope].length))
			best = role;
	/* The loop is for waves on other SIMDs. */
	return best ? best : paths->roles;
}

const struct wl_scope_routes *wl_timed_routes(const struct wl_workgroup_paths *paths,
					      uint32_t scope)
{
	return &timed_role(paths, scope)->routes.scopes[scope];
}

/* What `role` runs meanwhile: the same scope, the loop that it has in its place, or WL_NONE. */
static uint32_t counterpart(const struct wl_workgroup_paths *paths,
			    const struct wl_wave_role *timed, const struct wl_wave_role *role,
			    uint32_t scope)
{
	if (role == timed || runs(paths, role, scope))
		return scope;
	if (!timed->routes.scopes[scope].main.barriers || !runs(paths, timed, scope))
		return WL_NONE;
	uint32_t place = paths->own_loop_places[timed - paths->roles][scope];
	size_t r = (size_t)(role - paths->roles);
	if (place >= paths->own_loops[r].count)
		return WL_NONE;
	/* Only at the same depth have its inner loops been timed. */
	uint32_t loop = paths->own_loops[r].items[place];
	return paths->loops->loops[loop].depth == paths->loops->loops[scope].depth ? loop : WL_NONE;
}

static bool same_route(struct wl_route a, struct wl_route b)
{
	for (uint32_t i = 0; i < a.count && a.count == b.count && a.legs != b.legs; i++)
		if (a.legs[i].first != b.legs[i].first || a.legs[i].loop != b.legs[i].loop)
			return false;
	return a.count == b.count;
}

/* Returns how many of one workgroup's waves take part. */
static unsigned assign_mates(const struct wl_workgroup_paths *paths, uint32_t scope,
			     struct wl_assignment *mates)
{
	const struct wl_wave_role *timed = timed_role(paths, scope);
	struct wl_route timed_route = timed->routes.scopes[scope].main;
	uint32_t passed[WL_MAX_MATES];
	uint32_t fewest = UINT32_MAX;
	unsigned count = 0;
	for (unsigned mate = 0; mate < paths->mates; mate++) {
		const struct wl_wave_role *role = paths->role_of[mate];
		uint32_t own = counterpart(paths, timed, role, scope);
		if (own == WL_NONE)
			continue;
		const struct wl_scope_routes *routes = &role->routes.scopes[own];
		passed[count] = routes->barriers_before;
		fewest = MIN(fewest, passed[count]);
		mates[count++] = (struct wl_assignment){
			.route = routes->main,
			.number = (uint8_t)(mate * paths->simds),
			.is_timed = same_route(routes->main, timed_route),
		};
	}
	/* A wave that is a whole iteration behind is in step again. */
	for (unsigned i = 0; i < count && timed_route.barriers; i++)
		mates[i].behind = (uint8_t)((passed[i] - fewest) % timed_route.barriers);
	return count;
}

unsigned wl_assign_waves(const struct wl_workgroup_paths *paths, uint32_t scope, unsigned waves,
			 uint64_t period, struct wl_assignment assignments[WL_MAX_SIMD_WAVES])
{
	struct wl_assignment mates[WL_MAX_MATES];
	unsigned mate_count = assign_mates(paths, scope, mates);
	unsigned workgroups = howmany(waves, paths->mates);
	bool meet = wl_timed_routes(paths, scope)->main.barriers;
	unsigned count = 0;
	for (unsigned group = 0; group < workgroups; group++)
		for (unsigned i = 0; i < mate_count; i++) {
			unsigned place = group * paths->mates + mates[i].number / paths->simds;
			if (place >= waves)
				break;
			struct wl_assignment *assignment = &assignments[count++];
			*assignment = mates[i];
			assignment->workgroup = (uint8_t)group;
			assignment->is_tied = meet && i;
			assignment->delay =
				meet ? period * group / workgroups : period * place / waves;
		}
	return count;
}
