#include "regress/stats/peers.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/arena.h"
#include "regress/stats/noise.h"
#include "regress/stats/quantile.h"

/* Peers come from this many series at most, which keeps the cost linear. */
enum {
    POOL_SIZE = 128,
    POOL_BLOCK = 32, /* so many sums fit in the registers */
};

/* What makes a series' residuals comparable with the others'. */
typedef struct {
    size_t series;
    double spread;
    double energy; /* the sum of the squared scores */
} Scores;

typedef struct {
    const Scores *scored[POOL_SIZE];
    size_t count;
    double lengths[POOL_SIZE];                  /* the root of each one's energy */
    float scores[STATS_MOST_POINTS][POOL_SIZE]; /* by run, so that the inner loop vectorises */
} PeerPool;

typedef struct {
    double effect;
    double weight;
    double weight_below; /* of the lower estimates */
    int rank;
} PeerEstimate;

/* A series of the pool, as a match for another. */
typedef struct {
    size_t place;
    double correlation;
} PeerMatch;

/* The clipped residuals over the spread; 0 in a gap. They are not kept, since a suite may have millions. */
static void list_scores(const StatsParams *params, const Residuals *residuals, const Scores *own,
                        float *scores)
{
    const float *cells = &residuals->cells[own->series * residuals->runs];
    const double scale = 1 / own->spread;
    for (size_t run = 0; run < residuals->runs; run++) {
        const double score = isnan(cells[run]) ? 0 : cells[run] * scale;
        scores[run] = (float)quantile_clamp(score, -params->peer_clip_sigmas, params->peer_clip_sigmas);
    }
}

/* False if the series' residuals are too few, or all zero. */
static bool standardise(const StatsParams *params, const Residuals *residuals, Scores *own)
{
    const float *cells = &residuals->cells[own->series * residuals->runs];
    double present[STATS_MOST_POINTS];
    size_t points = 0;
    for (size_t run = 0; run < residuals->runs; run++) {
        if (!isnan(cells[run]))
            present[points++] = cells[run];
    }
    if (points < params->peer_points)
        return false;

    own->spread = hypot(noise_spread(present, points, 0.9) / NOISE_NORMAL_RESIDUAL_90, params->noise_floor);
    float scores[STATS_MOST_POINTS];
    list_scores(params, residuals, own, scores);
    own->energy = 0;
    for (size_t run = 0; run < residuals->runs; run++)
        own->energy += (double)scores[run] * scores[run];
    return own->energy > 1e-6;
}

static int compare_spreads(const void *left, const void *right)
{
    const Scores *a = *(const Scores *const *)left;
    const Scores *b = *(const Scores *const *)right;
    return (a->spread > b->spread) - (a->spread < b->spread);
}

/* Chosen by the data rather than by name or place, evenly from the quietest series to the noisiest. */
static PeerPool *choose_pool(Arena *scratch, const StatsParams *params, const Residuals *residuals,
                             const Scores *scored, size_t count)
{
    const Scores **sorted = arena_array(scratch, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &scored[i];
    qsort(sorted, count, sizeof *sorted, compare_spreads);

    PeerPool *pool = arena_alloc(scratch, sizeof *pool);
    pool->count = count < POOL_SIZE ? count : POOL_SIZE;
    for (size_t place = 0; place < pool->count; place++) {
        pool->scored[place] = sorted[place * count / pool->count];
        pool->lengths[place] = sqrt(pool->scored[place]->energy);
        float scores[STATS_MOST_POINTS];
        list_scores(params, residuals, pool->scored[place], scores);
        for (size_t run = 0; run < residuals->runs; run++)
            pool->scores[run][place] = scores[run];
    }
    return pool;
}

/* The products of a series' scores with those of the pool's series from `first` on. */
static void multiply_block(const PeerPool *pool, size_t first, const float *scores, size_t runs,
                           float *products)
{
    float sums[POOL_BLOCK] = {0};
    for (size_t run = 0; run < runs; run++) {
        /* In fours, which the compiler takes as one vector each. */
#pragma GCC unroll 8
        for (size_t start = 0; start < POOL_BLOCK; start += 4) {
            for (size_t i = start; i < start + 4; i++)
                sums[i] += scores[run] * pool->scores[run][first + i];
        }
    }
    memcpy(products + first, sums, sizeof sums);
}

/* The best first. Returns how many correlate at all. */
static size_t find_matches(const PeerPool *pool, const Scores *own, const float *products,
                           PeerMatch matches[STATS_PEERS])
{
    const double length = sqrt(own->energy);
    size_t count = 0;
    double to_beat = 0;
    for (size_t place = 0; place < pool->count; place++) {
        const double correlation = products[place] / (length * pool->lengths[place]);
        if (correlation <= to_beat || pool->scored[place] == own)
            continue;
        size_t rank = count < STATS_PEERS ? count++ : STATS_PEERS - 1;
        for (; rank > 0 && matches[rank - 1].correlation < correlation; rank--)
            matches[rank] = matches[rank - 1];
        matches[rank] = (PeerMatch){place, correlation};
        to_beat = count == STATS_PEERS ? matches[STATS_PEERS - 1].correlation : 0;
    }
    return count;
}

static Peers choose_peers(const StatsParams *params, const Residuals *residuals, const Scores *own,
                          const PeerPool *pool)
{
    float scores[STATS_MOST_POINTS];
    list_scores(params, residuals, own, scores);
    float products[POOL_SIZE] = {0};
    for (size_t first = 0; first < pool->count; first += POOL_BLOCK)
        multiply_block(pool, first, scores, residuals->runs, products);

    PeerMatch matches[STATS_PEERS];
    Peers peers = {.count = find_matches(pool, own, products, matches)};
    for (size_t i = 0; i < peers.count; i++) {
        const Scores *other = pool->scored[matches[i].place];
        const double explained = matches[i].correlation * matches[i].correlation;
        const double signal = explained / (params->peer_twin - explained);
        const double slope = products[matches[i].place] / other->energy * own->spread / other->spread;
        /* With no slope above 1, slowing a whole run never lowers what is left after the correction. */
        peers.items[i] = (Peer){
            .series = other->series,
            .slope = matches[i].correlation > params->peer_correlation ? fmin(slope, 1) : 0,
            .weight = signal * sqrt(signal),
        };
    }
    return peers.count > 0 && peers.items[0].slope > 0 ? peers : (Peers){0};
}

void peers_find(const StatsParams *params, const Residuals *residuals, Peers *peers)
{
    Arena *scratch = arena_new();
    Scores *scored = arena_array(scratch, residuals->series_count, sizeof *scored);
    size_t count = 0;
    for (size_t i = 0; i < residuals->series_count; i++) {
        peers[i] = (Peers){0};
        scored[count].series = i;
        count += standardise(params, residuals, &scored[count]);
    }
    const PeerPool *pool = choose_pool(scratch, params, residuals, scored, count);
    for (size_t i = 0; i < count; i++)
        peers[scored[i].series] = choose_peers(params, residuals, &scored[i], pool);
    arena_free(scratch);
}

/* Lines the estimates up by counting, since the branches of a sort cannot be predicted. */
static void rank_estimates(PeerEstimate *estimates, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        PeerEstimate own = estimates[i];
        for (PeerEstimate *other = estimates; other < estimates + i; other++) {
            const int is_higher = own.effect >= other->effect;
            own.rank += is_higher;
            own.weight_below += is_higher * other->weight;
            other->rank += 1 - is_higher;
            other->weight_below += (1 - is_higher) * own.weight;
        }
        estimates[i] = own;
    }
}

/* The weighted mean of the middle half of what the peers say, since a peer may itself have changed. */
MachineEffect peers_estimate(const StatsParams *params, const Peers *peers,
                             const double residuals[STATS_PEERS])
{
    PeerEstimate estimates[STATS_PEERS];
    size_t count = 0;
    double present = 0;
    double absent = 0;
    for (const Peer *peer = peers->items; peer < peers->items + peers->count; peer++) {
        const double residual = residuals[peer - peers->items];
        if (isnan(residual)) {
            absent += peer->weight;
        } else {
            present += peer->weight;
            estimates[count++] = (PeerEstimate){.effect = peer->slope * residual, .weight = peer->weight};
        }
    }
    if (count == 0 || present <= absent)
        return (MachineEffect){{NAN, NAN}};

    rank_estimates(estimates, count);
    const double low = params->peer_trim * present;
    const double high = present - low;
    double sorted[STATS_PEERS] = {0};
    double sum = 0;
    for (const PeerEstimate *estimate = estimates; estimate < estimates + count; estimate++) {
        const double from = quantile_clamp(estimate->weight_below, low, high);
        const double to = quantile_clamp(estimate->weight_below + estimate->weight, low, high);
        sum += (to - from) * estimate->effect;
        sorted[estimate->rank] = estimate->effect;
    }
    return (MachineEffect){{sum / (high - low), sorted[(size_t)(params->cautious_quantile * (double)count)]}};
}

size_t peers_needed(const StatsParams *params, const Peers *peers)
{
    double absent = 0;
    for (size_t i = 0; i < peers->count; i++)
        absent += peers->items[i].weight;
    size_t count = 0;
    for (double present = 0; count < peers->count && (present <= absent || count < params->rerun_peers);
         count++) {
        present += peers->items[count].weight;
        absent -= peers->items[count].weight;
    }
    return count;
}
