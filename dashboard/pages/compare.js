/* Every series at two commits. */
import { HintedError } from "../client/access.js";
import { field, paramForm, textInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { failureText } from "../ui/failure.js";
import { counted, day, digits, direction, isNumber, quantity, seriesText, shortCommit, spread } from "../ui/format.js";
import { filterBox, matching, spansTestbeds, table } from "../ui/table.js";
import {
    caption,
    changeText,
    failureCard,
    groupList,
    largeGroups,
    notice,
    pageHeading,
    panel,
    seriesName,
} from "../ui/widgets.js";

/** @typedef {Series & Record<"before" | "after" | "change" | "noise" | "total", number | null>} Compared */

// Both sides are noisy, so this is about 2.8 standard deviations of their difference.
const STANDS_OUT_NOISES = 4;
const SMALLEST_FULL_BAR = 0.1;

/** @param {Compared} row */
function standsOut({ change, noise, before, after }) {
    if (!isNumber(change)) return isNumber(before) && isNumber(after) && before !== after;
    return Math.abs(change) > STANDS_OUT_NOISES * (noise ?? 0);
}

/**
 * @param {Compared} row
 * @param {number} longest
 */
function changeBar(row, longest) {
    if (!isNumber(row.change)) return null;
    const bar = h("span", { class: standsOut(row) ? direction(row.change, row.better) : "neutral" });
    const share = Math.min(Math.abs(row.change) / longest, 1) / 2;
    bar.style.width = `${100 * share}%`;
    bar.style.left = `${100 * (row.change > 0 ? 0.5 : 0.5 - share)}%`;
    return h("span", { class: "bar" }, bar);
}

/**
 * @param {View} view
 * @param {Compared[]} rows
 */
function comparedTable(view, rows) {
    const longest = Math.min(Math.max(SMALLEST_FULL_BAR, ...rows.map((row) => Math.abs(row.change ?? 0))), 1);
    const withTestbed = spansTestbeds(rows);
    /** @type {Column<Compared>[]} */
    const columns = [
        {
            title: "Series",
            style: "wide",
            key: seriesText,
            cell: (row) => seriesName(row, view.seriesUrl(row), withTestbed),
        },
        { title: "Before", style: "number minor", cell: (row) => quantity(row.before, row.unit) },
        { title: "After", style: "number minor", cell: (row) => quantity(row.after, row.unit) },
        {
            title: "Change",
            style: "number",
            key: (row) => row.change,
            cell: (row) => changeText(row.change, row.better, standsOut(row)),
        },
        { title: "Drawn to scale", style: "minor", cell: (row) => changeBar(row, longest) },
        { title: "Noise", style: "number minor", key: (row) => row.noise, cell: (row) => spread(row.noise) },
    ];
    const ordered = [...rows].sort((a, b) => Number(standsOut(b)) - Number(standsOut(a)));
    const results = h("div");
    const show = () => {
        const shown = matching(ordered, view.param("q"));
        fill(results, shown.length > 0 ? table(columns, shown) : notice("No series matches.", "Clear the filter."));
    };
    const box = filterBox(view.param("q"), (q) => {
        view.remember({ q });
        show();
    });
    show();
    return { box, results };
}

/**
 * @param {View} view
 * @param {Compared[]} rows
 */
function comparison(view, rows) {
    const count = (/** @type {string} */ tone) =>
        rows.filter((row) => standsOut(row) && direction(row.change, row.better) === tone).length;
    const oneSided = rows.filter((row) => !isNumber(row.before) || !isNumber(row.after)).length;
    const total = rows[0].total ?? 0;
    const counts = h(
        "p",
        { class: "counts" },
        ["worse", "better"].map((tone) => [
            h("span", { class: count(tone) > 0 && `change ${tone}` }, `${digits(count(tone))} ${tone}`),
            tone === "worse" ? ", " : " ",
        ]),
        total > rows.length
            ? `of the ${digits(rows.length)} that moved most, of ${counted(total, "series")}`
            : `of ${counted(total, "series")}`,
        oneSided > 0 && `; ${digits(oneSided)} measured on one side only`,
    );
    const explanation = rows.some((row) => row.noise !== null)
        ? `Changes over ${STANDS_OUT_NOISES} times the noise are coloured. That is no verdict: a run can be an outlier.`
        : "Noise is unknown, so every change is coloured. Run `benchgate baseline refresh` to measure it.";
    const { box, results } = comparedTable(view, rows);
    return panel(h("div", { class: "tools" }, counts, box), results, caption(explanation));
}

/**
 * A commit that cannot be found leaves the form in place, to be corrected.
 * @param {View} view
 * @param {string} base
 * @param {string} commit
 */
async function comparisonOrAdvice(view, base, commit) {
    if (!base || !commit) {
        const advice = "Enter both. Each needs a run, from `benchgate ingest FILE` or `benchgate check FILE`.";
        return failureCard("Two commits are needed.", advice);
    }
    try {
        const rows = await view.query("compare", { base, commit });
        if (rows.length === 0) return failureCard("These commits' runs are empty.", "Choose others.");
        const { groups } = await view.call(
            "summaries",
            new URLSearchParams({ exact: "1", from: base, to: commit, only_groups: "1" }),
        );
        return [groupList(largeGroups(groups)), comparison(view, rows)];
    } catch (failure) {
        if (!(failure instanceof HintedError) || failure.status !== 400) throw failure;
        const advice =
            "Each field offers the newest commits that have one. A tag, a pin or any unique beginning of a commit will do.";
        return failureCard(failureText(failure)[0], advice);
    }
}

/** @param {View} view */
export async function comparePage(view) {
    const listed = view.load(["compare_commits"]);
    if (!view.param("base") && !view.param("commit")) {
        const [newest] = await listed;
        if (newest.length > 1) view.remember({ base: newest[1].commit, commit: newest[0].commit });
    }
    const [base, commit] = [view.param("base"), view.param("commit")];
    const [[commits], compared] = await Promise.all([listed, comparisonOrAdvice(view, base, commit)]);
    const options = commits.flatMap((row) => {
        const label = [row.committed_at && day(row.committed_at), row.subject].filter(Boolean).join(" ");
        return [...row.tags, row.commit].map((value) => h("option", { value }, label));
    });
    const form = paramForm(
        view,
        field("Before", textInput("base", base, { list: "commits", class: "long code", required: true })),
        field("After", textInput("commit", commit, { list: "commits", class: "long code", required: true })),
        h("button", { class: "primary" }, "Compare"),
        h("datalist", { id: "commits" }, options),
    );
    return {
        title: base && commit ? `${shortCommit(base)}..${shortCommit(commit)}` : "Compare",
        content: [
            pageHeading("Compare two commits", base && commit && view.rangeLink(base, commit)),
            panel(form),
            compared,
        ],
    };
}
