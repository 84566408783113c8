/* A check's curves, such as a loss, against their golden values. */
import { chart, legendKey, traceColor } from "./chart.js";
import { field, select } from "./controls.js";
import { h } from "./dom.js";
import { digits, isNumber, paramWords, quantity, shortCommit } from "./format.js";
import { noSuchCheck } from "./page_check.js";
import { badge, card, notice, pageHeading, seriesName, spansTestbeds } from "./widgets.js";

/** @typedef {import("./view.js").View} View */
/** @typedef {{steps: number[], samples: number[]}} Curve */
/** @typedef {Curve & Pick<Series, "benchmark" | "params" | "metric">} Golden */

const TITLE = "Curves against golden";
const MOST_CURVES = 12;
const MOST_DOTS = 40;
const EXACT_DIGITS = 7;

/** @param {string} metric */
function fold(metric) {
    return metric.toLowerCase().replace(/[-_]/g, " ");
}

/**
 * As regress/golden.c pairs them: by the whole name, else by the metric. A reason names any other metric.
 * @param {SeriesVerdict} series
 * @param {Golden[]} goldens
 */
function goldenOf(series, goldens) {
    const metric = series.reason?.match(/\(as the golden '(.*)'\)/)?.[1] ?? series.metric;
    const name = (/** @type {Golden | Series} */ each) => [each.benchmark, ...paramWords(each.params)].join(" ");
    const candidates = goldens.filter((golden) => fold(golden.metric) === fold(metric));
    return (
        candidates.find((golden) => name(golden) === name(series)) ??
        (new Set(candidates.map(name)).size === 1 ? candidates[0] : undefined)
    );
}

/**
 * @param {Curve} curve
 * @param {(step: number, value: number) => Point | false} pointAt
 */
function pointsOf({ steps, samples }, pointAt) {
    return steps.flatMap((step, index) => (isNumber(samples[index]) && pointAt(step, samples[index])) || []);
}

/**
 * The curves, and beside them their difference: a drift that fails a check is often too small to see.
 * @param {View} view
 * @param {SeriesVerdict} series
 * @param {Curve[]} runs
 * @param {Golden | undefined} golden
 */
function curveCharts(view, { metric, unit, series_id: id }, runs, golden) {
    const expected = new Map(golden?.steps.map((step, index) => [step, golden.samples[index]]));
    const exactly = (/** @type {number} */ value) => quantity(value, unit, EXACT_DIGITS);
    const percentOff = (/** @type {number} */ step, /** @type {number} */ value) => {
        const wanted = Number(expected.get(step));
        return value === wanted ? 0 : (100 * (value - wanted)) / Math.abs(wanted);
    };

    /** @type {(label: string, step: number, value: number) => Child} */
    const describe = (label, step, value) => [
        h("strong", {}, `step ${digits(step)}`),
        h("span", {}, `${label}: ${exactly(value)}`),
        label !== "golden" && expected.has(step) && h("span", {}, `golden: ${exactly(Number(expected.get(step)))}`),
    ];
    /** @type {(curve: Curve, label: string, color: string, height: (step: number, value: number) => number) => Trace} */
    const trace = (curve, label, color, height) => ({
        label,
        color,
        line: curve === golden ? "dashed" : "solid",
        dotRadius: curve.steps.length <= MOST_DOTS ? 2 : 0,
        points: pointsOf(
            curve,
            (x, value) =>
                isNumber(height(x, value)) && { x, y: height(x, value), describe: () => describe(label, x, value) },
        ),
    });
    const ofRuns = (/** @type {(step: number, value: number) => number} */ height) =>
        runs.map((run, index) =>
            trace(run, runs.length > 1 ? `run ${index + 1}` : "measured", traceColor(index), height),
        );

    const differences = ofRuns(percentOff);
    const worst = differences[0].points.reduce(
        (most, point) => (Math.abs(point.y) > Math.abs(most.y) ? point : most),
        differences[0].points[0],
    );

    /** @type {(traces: Trace[], y: Axis, zoom: string) => Child} */
    const draw = (traces, y, zoom) => {
        if (traces.every((each) => each.points.length === 0)) return null;
        const legend = traces.map((each) =>
            legendKey(each.color, each.line === "dashed" ? "dashed" : "line", each.label),
        );
        const selected = traces[0].points.find((point) => point.x === worst?.x);
        return chart({
            name: y.title,
            traces,
            x: { title: "step", label: digits },
            y,
            legend,
            selected,
            ...view.zoomIn(zoom),
        });
    };
    const values = [
        ...ofRuns((_, value) => value),
        ...(golden ? [trace(golden, "golden", "neutral", (_, value) => value)] : []),
    ];
    return [
        draw(values, { title: metric, unit }, `zoom.${id}`),
        draw(differences, { title: "difference from golden (%)", scale: "zero" }, `zoom.${id}.difference`),
    ];
}

/** @param {View} view */
async function curveCards(view) {
    const params = { check_id: view.id };
    const names = ["check", "check_results", "curves_golden", "curves_measured"];
    const [[check], results, goldens, measured] = await Promise.all(names.map((name) => view.query(name, params)));
    if (!check) throw noSuchCheck(view.id);

    const runsOf = (/** @type {Series} */ series) => measured.filter((run) => run.series_id === series.series_id);
    const curves = results.filter((series) => runsOf(series).length > 0);
    const cards = curves.slice(0, MOST_CURVES).map((series) => {
        const golden = goldenOf(series, goldens);
        return card(
            [badge(series.status), " ", seriesName(series, view.seriesUrl(series), spansTestbeds(curves))],
            h("p", { class: "reason" }, series.reason),
            h("div", { class: "pair" }, curveCharts(view, series, runsOf(series), golden)),
            !golden && h("p", { class: "caption" }, "The check was given no golden curve for this series."),
        );
    });
    const none = notice(
        "This check's runs hold no curve.",
        "A curve is a result with steps, such as the loss in a training log. Old samples may have been pruned.",
    );
    const cut = `Of ${curves.length} curves, these ${MOST_CURVES} moved most. The SQL below has the rest.`;
    return {
        check,
        cards: [
            cards,
            cards.length === 0 && h("div", { class: "card" }, none),
            curves.length > MOST_CURVES && h("p", { class: "muted" }, cut),
        ],
    };
}

/** @param {View} view */
export async function curvesPage(view) {
    const [checks] = await view.load(["curves_checks"]);
    if (!view.id && checks.length === 0) {
        const none = notice(
            "No check has been given golden values.",
            "Run `benchgate check train.log --golden golden_values.json`.",
        );
        return { title: TITLE, content: [pageHeading(TITLE), h("div", { class: "card" }, none)] };
    }
    if (!view.id) {
        view.id = `${checks[0].check_id}`;
        view.remember({});
    }
    const { check, cards } = await curveCards(view);
    const offered = checks.some((row) => row.check_id === check.check_id) ? checks : [check, ...checks];
    /** @type {[string, string][]} */
    const options = offered.map((row) => [
        `${row.check_id}`,
        `${row.check_id}: ${row.pr ? `#${row.pr} at ` : ""}${shortCommit(row.commit)}, ${row.verdict}`,
    ]);
    const choice = select("check", options, view.id, (id) => {
        location.hash = view.url(`curves/${id}`);
    });
    const subject = [badge(check.verdict), " ", h("a", { href: view.url(`checks/${view.id}`) }, check.summary)];
    return {
        title: TITLE,
        content: [h("div", { class: "split" }, pageHeading(TITLE, subject), field("Check", choice)), cards],
    };
}
