// What rewritten code records with. A record is a site, the last check that failed, and three words.
precision highp float;
precision highp int;
// Which pixel, vertex or invocation; then 0 to find a fragment, 1 to record, or 2 to draw a picture.
uniform ivec4 shaderpad_chosen;
// A fragment's depth, or all ones for any; then the first record or the page of checks wanted, and how many fit.
uniform uvec3 shaderpad_wanted;
bool shaderpad_dead = false;
uint shaderpad_count = 0u, shaderpad_end = 0u, shaderpad_fault = 0u;
uvec4 shaderpad_shown = uvec4(0x7fc0deadu);
#if SHADERPAD_BUFFER
layout(std430) buffer shaderpad_Records { uvec4 shaderpad_records[]; };
uvec4 shaderpad_replayed = uvec4(0);
#else
uvec4 shaderpad_window[4] = uvec4[4](uvec4(0), uvec4(0), uvec4(0), uvec4(0));
#endif

// A driver copies these into every call, and each word that is stored costs a software one much time to compile.
// So there is one for each count of words. Whoever is not chosen writes past the last record, which beats a branch.
#define SHADERPAD_HEAD (site | shaderpad_fault << 16)
#if !SHADERPAD_RECORDS
#define SHADERPAD_STORE(part, record) shaderpad_count += uint(!shaderpad_dead)
#define SHADERPAD_MORE(part, record)
#else
#define SHADERPAD_NEXT shaderpad_fault = 0u; shaderpad_count = min(shaderpad_count + 1u, shaderpad_wanted.z)
#if SHADERPAD_REPLAYS
#define SHADERPAD_STORE(part, record) shaderpad_replayed.part = shaderpad_count == shaderpad_wanted.y ? record : shaderpad_replayed.part; shaderpad_fault = 0u; shaderpad_count++
#elif SHADERPAD_BUFFER
#define SHADERPAD_STORE(part, record) shaderpad_records[shaderpad_count].part = record; SHADERPAD_NEXT
#else
#define SHADERPAD_KEEP(slot, part, record) shaderpad_window[slot].part = place == slot ? record : shaderpad_window[slot].part
#define SHADERPAD_STORE(part, record) int place = int(shaderpad_count - shaderpad_wanted.y); SHADERPAD_KEEP(0, part, record); SHADERPAD_KEEP(1, part, record); SHADERPAD_KEEP(2, part, record); SHADERPAD_KEEP(3, part, record); SHADERPAD_NEXT
#endif
#define SHADERPAD_MORE(part, record) SHADERPAD_STORE(part, record)
#endif
int shaderpad_put0(uint site) { SHADERPAD_STORE(x, SHADERPAD_HEAD); return 0; }
int shaderpad_put1(uint site, uint a) { SHADERPAD_STORE(xy, uvec2(SHADERPAD_HEAD, a)); return 0; }
int shaderpad_put2(uint site, uint a, uint b) { SHADERPAD_STORE(xyz, uvec3(SHADERPAD_HEAD, a, b)); return 0; }
int shaderpad_put3(uint site, uint a, uint b, uint c) { SHADERPAD_STORE(xyzw, uvec4(SHADERPAD_HEAD, a, b, c)); return 0; }
// The rest of a long value.
int shaderpad_more1(uint site, uint a) { SHADERPAD_MORE(xy, uvec2(SHADERPAD_HEAD, a)); return 0; }
int shaderpad_more2(uint site, uint a, uint b) { SHADERPAD_MORE(xyz, uvec3(SHADERPAD_HEAD, a, b)); return 0; }
int shaderpad_more3(uint site, uint a, uint b, uint c) { SHADERPAD_MORE(xyzw, uvec4(SHADERPAD_HEAD, a, b, c)); return 0; }

#if SHADERPAD_RECORDS
void shaderpad_check(uint check, bool fails) {
    shaderpad_fault = fails && shaderpad_fault == 0u && !shaderpad_dead ? check : shaderpad_fault;
}
#else
// A bit for each page of 96 checks that has a fault, and one for each check of the wanted page that has failed.
uint shaderpad_pages = 0u;
uvec3 shaderpad_failed = uvec3(0);
void shaderpad_check(uint check, bool fails) {
    uint index = check - 1u, page = index / 96u, hit = uint(fails && !shaderpad_dead);
    uvec3 word = uvec3(equal(uvec3(index / 32u % 3u), uvec3(0, 1, 2)));
    shaderpad_pages |= hit << (page % 21u);
    shaderpad_failed |= word * (page == shaderpad_wanted.y ? hit << (index % 32u) : 0u);
}
#endif

void shaderpad_assert(uint check, bool holds) {
    shaderpad_check(check, !holds);
}

// The fragment runs on unrecorded, since its neighbours' derivatives may need it.
void shaderpad_discard(uint site) {
    shaderpad_put0(site);
#if SHADERPAD_RECORDS
    shaderpad_end = shaderpad_dead ? shaderpad_end : shaderpad_count;
    shaderpad_count = shaderpad_wanted.z;
#endif
    shaderpad_dead = true;
}
