#include "regress/machine.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "regress/judge.h"
#include "regress/quantile.h"

enum {
    PEERS = 8,
    PANEL = 128,        /* peers come from this many series at most, which keeps the cost linear */
    FEWEST_POINTS = 12, /* correlations over fewer are mostly chance */
};

static const double NORMAL_95 = 1.6449;
static const double CLIP = 3; /* standard deviations; one shared spike must not make two series peers */
static const double LEAST_CORRELATION = 0.3;
static const double LEAST_SPREAD = 0.001;
static const double CAUTION = 0.75; /* the quantile of the opinions that is the cautious reading */
static const double TRIM = 0.25;    /* of the peers' weight at each end, as a peer may itself have changed */

/* A series' history, made comparable with the others'. */
typedef struct {
    MachineSeries *series;
    double spread;
    double energy;                       /* the sum of the squared scores */
    double scores[JUDGE_HISTORY_POINTS]; /* clipped residuals over the spread; 0 in a gap */
} Member;

typedef struct {
    const Member *members[PANEL];
    size_t count;
    float scores[JUDGE_HISTORY_POINTS][PANEL]; /* by run, so that the inner loop vectorises */
} Panel;

typedef struct {
    const double *residuals;
    double correlation;
    double slope;
    double weight;
} Peer;

typedef struct {
    Peer items[PEERS]; /* best first */
    size_t count;
} Peers;

typedef struct {
    double share;
    double weight;
    double weight_below; /* of the lower opinions */
    int rank;
} Opinion;

static bool standardise(Member *member, MachineSeries *series, size_t history_runs)
{
    double sizes[JUDGE_HISTORY_POINTS];
    size_t points = 0;
    for (size_t run = 0; run < history_runs; run++) {
        if (!isnan(series->residuals[run]))
            sizes[points++] = fabs(series->residuals[run]);
    }
    if (points < FEWEST_POINTS)
        return false;

    *member = (Member){.series = series};
    member->spread = hypot(quantile_in_place(sizes, points, 0.9) / NORMAL_95, LEAST_SPREAD);
    for (size_t run = 0; run < history_runs; run++) {
        const double score = series->residuals[run] / member->spread;
        if (isnan(score))
            continue;
        member->scores[run] = fabs(score) > CLIP ? copysign(CLIP, score) : score;
        member->energy += member->scores[run] * member->scores[run];
    }
    return member->energy > 1e-6;
}

static int compare_spreads(const void *left, const void *right)
{
    const Member *a = *(const Member *const *)left;
    const Member *b = *(const Member *const *)right;
    return (a->spread > b->spread) - (a->spread < b->spread);
}

/* Chosen by the data rather than by name or place, evenly from the quietest series to the noisiest. */
static Panel *choose_panel(Arena *scratch, const Member *members, size_t count, size_t history_runs)
{
    const Member **sorted = arena_array(scratch, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &members[i];
    qsort(sorted, count, sizeof *sorted, compare_spreads);

    Panel *panel = arena_alloc(scratch, sizeof *panel);
    panel->count = count < PANEL ? count : PANEL;
    for (size_t seat = 0; seat < panel->count; seat++) {
        panel->members[seat] = sorted[seat * count / panel->count];
        for (size_t run = 0; run < history_runs; run++)
            panel->scores[run][seat] = (float)panel->members[seat]->scores[run];
    }
    return panel;
}

static void insert_peer(Peers *peers, const Peer *peer)
{

    size_t place = peers->count < PEERS ? peers->count++ : PEERS - 1;
    for (; place > 0 && peers->items[place - 1].correlation < peer->correlation; place--)
        peers->items[place] = peers->items[place - 1];
    peers->items[place] = *peer;
}

static Peers find_peers(const Member *member, const Panel *panel, size_t history_runs)
{
    float products[PANEL] = {0};
    for (size_t run = 0; run < history_runs; run++) {
        const float score = (float)member->scores[run];
        for (size_t seat = 0; seat < PANEL; seat++)
            products[seat] += score * panel->scores[run][seat];
    }

    Peers peers = {0};
    for (size_t seat = 0; seat < panel->count; seat++) {
        const Member *other = panel->members[seat];
        const double correlation = products[seat] / sqrt(member->energy * other->energy);
        const double to_beat = peers.count == PEERS ? peers.items[PEERS - 1].correlation : 0;
        if (other == member || correlation <= to_beat)
            continue;
        const double explained = correlation * correlation;
        const double signal = explained / (1.02 - explained); /* over noise, and finite for a twin */
        const double slope = products[seat] / other->energy * member->spread / other->spread;
        /* With no slope above 1, slowing a whole run never lowers what is left after the share. */
        const Peer peer = {
            .residuals = other->series->residuals,
            .correlation = correlation,
            .slope = correlation > LEAST_CORRELATION ? fmin(slope, 1) : 0,
            .weight = signal * sqrt(signal),
        };
        insert_peer(&peers, &peer);
    }
    return peers;
}

/* Lines the opinions up by counting, since the branches of a sort cannot be predicted. */
static void rank_opinions(Opinion *opinions, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Opinion own = opinions[i];
        for (Opinion *other = opinions; other < opinions + i; other++) {
            const int is_higher = own.share >= other->share;
            own.rank += is_higher;
            own.weight_below += is_higher * other->weight;
            other->rank += 1 - is_higher;
            other->weight_below += (1 - is_higher) * own.weight;
        }
        opinions[i] = own;
    }
}

/* The close reading is the weighted mean of the middle half of the peers' opinions. */
static void read_shares(MachineSeries *series, const Peers *peers, size_t run)
{
    Opinion opinions[PEERS];
    size_t count = 0;
    double present = 0;
    double absent = 0;
    for (const Peer *peer = peers->items; peer < peers->items + peers->count; peer++) {
        if (isnan(peer->residuals[run])) {
            absent += peer->weight;
        } else {
            present += peer->weight;
            opinions[count++] =
                (Opinion){.share = peer->slope * peer->residuals[run], .weight = peer->weight};
        }
    }
    if (count == 0 || present <= absent)
        return;

    rank_opinions(opinions, count);
    const double low = TRIM * present;
    const double high = present - low;
    double sorted[PEERS] = {0};
    double sum = 0;
    for (const Opinion *opinion = opinions; opinion < opinions + count; opinion++) {
        const double from = quantile_clamp(opinion->weight_below, low, high);
        const double to = quantile_clamp(opinion->weight_below + opinion->weight, low, high);
        sum += (to - from) * opinion->share;
        sorted[opinion->rank] = opinion->share;
    }
    series->shares[READING_CLOSE][run] = sum / (high - low);
    series->shares[READING_CAUTIOUS][run] = sorted[(size_t)(CAUTION * (double)count)];
}

void machine_estimate(MachineSeries *series, size_t count, size_t history_runs, size_t candidate_runs)
{
    Arena *scratch = arena_new();
    const size_t runs = history_runs + candidate_runs;
    Member *members = arena_array(scratch, count, sizeof *members);
    size_t member_count = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t run = 0; run < runs; run++)
            series[i].shares[READING_CLOSE][run] = series[i].shares[READING_CAUTIOUS][run] = NAN;
        member_count += standardise(&members[member_count], &series[i], history_runs);
    }

    const Panel *panel = choose_panel(scratch, members, member_count, history_runs);
    for (size_t i = 0; i < member_count; i++) {
        const Peers peers = find_peers(&members[i], panel, history_runs);
        if (peers.count == 0 || peers.items[0].slope == 0)
            continue;
        for (size_t run = 0; run < runs; run++)
            read_shares(members[i].series, &peers, run);
    }
    arena_free(scratch);
}
