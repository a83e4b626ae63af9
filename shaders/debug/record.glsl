// What rewritten code records with. A record is a site, the last check that failed, and three words.
precision highp float;
precision highp int;
// Which pixel, vertex or invocation; then 0 to find a fragment, 1 to record, or 2 to draw a picture.
uniform ivec4 shaderpad_chosen;
// A fragment's depth, or all ones for any; then the first record wanted, and how many fit.
uniform uvec3 shaderpad_wanted;
bool shaderpad_dead = false;
uint shaderpad_count = 0u, shaderpad_end = 0u, shaderpad_fault = 0u, shaderpad_failed = 0u, shaderpad_caller = 0u;
uvec4 shaderpad_shown = uvec4(0x7fc0deadu);
#if SHADERPAD_BUFFER
layout(std430) buffer shaderpad_Records { uvec4 shaderpad_records[]; };
#else
uvec4 shaderpad_window[4] = uvec4[4](uvec4(0), uvec4(0), uvec4(0), uvec4(0));
#endif

// Whoever is not chosen writes past the last record, which compiles faster than a branch.
int shaderpad_more(uint site, uvec3 words, int used) {
#if SHADERPAD_RECORDS
    uvec4 record = uvec4(site | shaderpad_fault << 16, words);
    shaderpad_fault = 0u;
#if SHADERPAD_BUFFER
    // Each word that is stored costs a software driver much time to compile.
    if (used == 0) shaderpad_records[shaderpad_count].x = record.x;
    if (used == 1) shaderpad_records[shaderpad_count].xy = record.xy;
    if (used == 2) shaderpad_records[shaderpad_count].xyz = record.xyz;
    if (used == 3) shaderpad_records[shaderpad_count] = record;
#else
    uint place = shaderpad_count - shaderpad_wanted.y;
    shaderpad_window[0] = place == 0u ? record : shaderpad_window[0];
    shaderpad_window[1] = place == 1u ? record : shaderpad_window[1];
    shaderpad_window[2] = place == 2u ? record : shaderpad_window[2];
    shaderpad_window[3] = place == 3u ? record : shaderpad_window[3];
#endif
    shaderpad_count = min(shaderpad_count + 1u, shaderpad_wanted.z);
#endif
    return 0;
}

int shaderpad_put(uint site, uvec3 words, int used) {
#if !SHADERPAD_RECORDS
    shaderpad_count += uint(!shaderpad_dead);
#endif
    return shaderpad_more(site, words, used);
}

void shaderpad_check(uint check, bool fails) {
    shaderpad_fault = fails && shaderpad_fault == 0u && !shaderpad_dead ? check : shaderpad_fault;
}

void shaderpad_assert(uint check, bool holds) {
    shaderpad_failed = !holds && shaderpad_failed == 0u && !shaderpad_dead ? check : shaderpad_failed;
    shaderpad_check(check, !holds);
}

// The fragment runs on unrecorded, since its neighbours' derivatives may need it.
void shaderpad_discard(uint site) {
    shaderpad_put(site, uvec3(0), 0);
#if SHADERPAD_RECORDS
    shaderpad_end = shaderpad_dead ? shaderpad_end : shaderpad_count;
    shaderpad_count = shaderpad_wanted.z;
#endif
    shaderpad_dead = true;
}
