/* One series over its commits, alone or with other testbeds. */
import { traceColor } from "../charts/chart.js";
import { historyChart } from "../charts/history_chart.js";
import { placeOnAxis } from "../charts/timeline.js";
import { HintedError } from "../client/access.js";
import { triageText } from "../ui/alert_view.js";
import { paramSelect, selectField } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { day, digits, isNumber, percent, quantity, seriesText, spread } from "../ui/format.js";
import { table } from "../ui/table.js";
import { badge, card, changeText, facts, notice, pageHeading, panel, paramChips } from "../ui/widgets.js";

/** @typedef {import("../charts/history_chart.js").Line} Line */

const USUAL_POINTS = 1000;
const MOST_POINTS = 100_000;
const SCALES = Object.entries({ "": "fit", zero: "from zero", log: "logarithmic" });

/**
 * @param {View} view
 * @param {number | string} seriesId
 */
async function loadHistory(view, seriesId) {
    const params = {
        series_id: seriesId,
        branch: view.param("branch"),
        limit: view.param("all") ? MOST_POINTS : USUAL_POINTS,
    };
    const names = ["history_points", "history_changes", "history_level", "history_notes"];
    const [points, shifts, [level], notes] = await Promise.all(names.map((name) => view.query(name, params)));
    return { points, shifts, level, notes };
}

/**
 * @param {View} view
 * @param {Series[]} others
 * @param {Series[]} shown
 */
function overlayChoices(view, others, shown) {
    const boxes = others.map((series) => {
        const isShown = shown.includes(series);
        const next = isShown ? shown.filter((each) => each !== series) : [...shown, series];
        const onchange = () => view.go({ with: next.map((each) => each.series_id).join(" ") });
        return h(
            "label",
            {},
            h("input", { type: "checkbox", id: `with-${series.series_id}`, checked: isShown, onchange }),
            series.testbed,
        );
    });
    return h("fieldset", { class: "field" }, h("legend", {}, "Overlay"), h("div", { class: "boxes" }, boxes));
}

/**
 * @param {View} view
 * @param {Series} own
 * @param {Series[]} kin
 * @param {{branch: string}[]} branches
 */
function choices(view, own, kin, branches) {
    const { from, to, branch } = Object.fromEntries(view.params);
    const onTestbed = kin.filter((series) => series.testbed === own.testbed);
    /** @type {Choice[]} */
    const metrics = onTestbed.map((series) => [`${series.series_id}`, series.metric]);
    const openSeries = (/** @type {string} */ id) => {
        location.hash = view.url(`series/${id}`, { from, to, branch });
    };
    const branchNames = branches.map((row) => row.branch);
    return [
        metrics.length > 1 && selectField("Metric", "metric", metrics, `${own.series_id}`, openSeries),
        branches.length > 1 && paramSelect(view, "Branch", "branch", [["", "default"], ...branchNames]),
        paramSelect(view, "Scale", "scale", SCALES),
    ];
}

/**
 * Shifts, changes of context, failures and notes, newest first.
 * @param {View} view
 * @param {Line[]} lines
 */
function eventsTable(view, lines) {
    const events = lines.flatMap(({ series, points }) =>
        points.flatMap((point, index) => {
            const { shift, contextChanges, error, notes } = point;
            const place = { series, point, previous: shift?.previous_commit ?? points[index - 1]?.commit };
            const levels = shift && [
                changeText(shift.change, series.better),
                ` ${quantity(shift.before, series.unit)} → ${quantity(shift.after, series.unit)}`,
            ];
            const what = [
                levels,
                ...contextChanges.map(({ text }) => text),
                error && [badge("failed"), " ", error],
                ...notes.map((note) => h("a", { href: view.url(`alerts/${note.alert_id}`) }, triageText(note))),
            ].filter(Boolean);
            return what.length > 0 ? [{ ...place, what: what.map((each) => h("div", {}, each)) }] : [];
        }),
    );
    if (events.length === 0) return null;
    const listing = table(
        [
            { title: "Measured", style: "minor", cell: ({ point }) => day(point.measured_at) },
            lines.length > 1 && { title: "Testbed", style: "minor", cell: ({ series }) => series.testbed },
            {
                title: "What",
                style: "wide",
                cell: ({ what, series }) => [
                    what,
                    lines.length > 1 && h("small", { class: "phone-only" }, series.testbed),
                ],
            },
            { title: "Commits", cell: ({ previous, point }) => view.rangeLink(previous, point.commit) },
        ],
        events.sort((a, b) => b.point.x - a.point.x),
        10,
    );
    return card("Changes", listing);
}

/** @param {View} view */
export async function historyPage(view) {
    // The history takes longest, so it does not wait to hear whether the series has been renamed.
    const [about, addressed] = await Promise.all([
        view.load(["history_series", { series_id: view.id }], ["history_branches"]),
        loadHistory(view, view.id),
    ]);
    /** @type {[(Series & {is_own: boolean})[], {branch: string}[]] | any[][]} */
    const [kin, branches] = about;
    const own = kin.find((series) => series.is_own);
    if (!own) throw new HintedError(`this project has no series ${view.id}`, "search for it under Series");

    const others = kin.filter((series) => series !== own && series.metric === own.metric && series.unit === own.unit);
    const overlaid = others.filter((series) => view.param("with").split(" ").includes(`${series.series_id}`));
    const shown = [own, ...overlaid];
    const histories = await Promise.all(
        shown.map(({ series_id }) => (`${series_id}` === view.id ? addressed : loadHistory(view, series_id))),
    );
    const { axis, placed } = placeOnAxis(histories);
    const lines = shown.map((series, index) => ({
        series,
        color: traceColor(others.indexOf(series) + 1),
        noise: histories[index].level?.noise,
        points: placed[index],
    }));

    const { points, level } = histories[0];
    const total = points.length;
    const mayHaveMore = total === USUAL_POINTS && !view.param("all");
    const showAll = [`newest ${digits(total)} `, h("a", { href: view.urlWith({ all: 1 }) }, "show all")];
    const summary = facts([
        ["Level", level && quantity(level.level, own.unit)],
        ["Noise", level && spread(level.noise)],
        ["Detects", level && percent(level.detectable)],
        ["Points", mayHaveMore ? showAll : digits(total)],
    ]);
    const hasValues = placed.flat().some((point) => isNumber(point.value));
    const empty =
        total > 0
            ? notice(
                  "No run of this series has a number.",
                  "It failed every time, or holds only a digest. Failures are listed below.",
              )
            : notice(
                  "This series has no history on this branch.",
                  "PRs' runs are never history. Store one with `benchgate ingest FILE --branch NAME`.",
              );
    const unrefreshed = notice(
        "There is no noise band.",
        "It and the changes come from `benchgate baseline refresh`, which has not seen this series lately.",
    );
    const tools = [choices(view, own, kin, branches), others.length > 0 && overlayChoices(view, others, overlaid)];
    const subtitle = [own.metric, own.testbed !== "default" && ` on ${own.testbed}`];
    return {
        title: seriesText(own),
        content: [
            h("div", { class: "split" }, pageHeading([own.benchmark, paramChips(own.params)], subtitle), summary),
            panel(
                h("div", { class: "tools" }, tools),
                hasValues ? historyChart(view, lines, axis) : empty,
                hasValues && !level && unrefreshed,
            ),
            eventsTable(view, lines),
        ],
    };
}
