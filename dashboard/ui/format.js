/* Numbers, times and commits for people, rounded as the terminal and the PR comment round them. */

const NOTHING = "–";
const WITH_COMMAS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 12 });

const PREFIXES = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P"];
const NO_PREFIX = PREFIXES.indexOf("");
const TAKES_SMALL_PREFIX = ["s", "J", "W"];
const TAKES_LARGE_PREFIX = ["B", "B/s", "FLOP/s", "J", "W"];

/**
 * SQL's NaN and infinities arrive as strings.
 * @param {unknown} value
 * @returns {value is number}
 */
export function isNumber(value) {
    return Number.isFinite(value);
}

/**
 * The prefixed unit that suits a value, and how many base units that is.
 * @param {number} value
 * @param {string} unit
 */
export function scaleOf(value, unit) {
    const lowest = TAKES_SMALL_PREFIX.includes(unit) ? 0 : NO_PREFIX;
    const highest = TAKES_LARGE_PREFIX.includes(unit) ? PREFIXES.length - 1 : NO_PREFIX;
    const fitting = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value) / 0.99995) / 3);
    const prefix = Math.min(Math.max(NO_PREFIX + fitting, lowest), highest);
    return { factor: 1000 ** (prefix - NO_PREFIX), unit: unit === "1" ? "" : PREFIXES[prefix] + unit };
}

/**
 * @param {number} value
 * @param {number} significant
 */
export function digits(value, significant = 4) {
    const size = Math.abs(value);
    if (size >= 1e12 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(significant)).toExponential();
    if (size === 0) return "0"; // not -0
    const rounded = size >= 10 ** (significant - 1) ? Math.round(value) : Number(value.toPrecision(significant));
    return WITH_COMMAS.format(rounded);
}

/**
 * @param {number | null} value in base units
 * @param {string} unit
 * @param {number} [significant]
 */
export function quantity(value, unit, significant) {
    if (!isNumber(value)) return NOTHING;
    const scale = scaleOf(value, unit);
    return `${digits(value / scale.factor, significant)} ${scale.unit}`.trimEnd();
}

/**
 * A fraction's size, without its sign: "12%", "0.4%".
 * @param {number | null} fraction
 */
export function percent(fraction) {
    if (!isNumber(fraction)) return NOTHING;
    const size = 100 * Math.abs(fraction);
    if (size < 0.01) return "0%";
    return `${digits(size, size < 0.995 ? 1 : 2)}%`;
}

/** @param {number | null} fraction */
export function signedPercent(fraction) {
    if (!isNumber(fraction)) return NOTHING;
    if (fraction === 0) return "0%";
    const size = Math.abs(fraction) < 10 ? `${(100 * Math.abs(fraction)).toFixed(1)}%` : percent(fraction);
    return (fraction > 0 ? "+" : "−") + size;
}

/** @param {number | null} fraction */
export function spread(fraction) {
    return isNumber(fraction) ? `±${percent(fraction)}` : NOTHING;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${digits(count)} ${noun}${count === 1 || noun.endsWith("s") ? "" : "s"}`;
}

/**
 * The first digits of a full hash; any other name whole.
 * @param {string} commit
 */
export function shortCommit(commit) {
    return /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, 7) : commit;
}

/** @param {string} time in ISO 8601, in UTC */
export function day(time) {
    return time.slice(0, 10);
}

/** @param {string} time */
export function minute(time) {
    return `${day(time)} ${time.slice(11, 16)} UTC`;
}

/**
 * "3 hours ago" within a month, else the date.
 * @param {string} time
 */
export function age(time) {
    const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
    if (minutes < -5 || minutes >= 30 * 24 * 60) return day(time);
    if (minutes < 1) return "just now";
    if (minutes < 60) return `${counted(minutes, "minute")} ago`;
    if (minutes < 48 * 60) return `${counted(Math.floor(minutes / 60), "hour")} ago`;
    return `${counted(Math.floor(minutes / (24 * 60)), "day")} ago`;
}

/** Puts m=512 before m=4096. */
export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** @param {Record<string, string>} params */
export function paramWords(params) {
    return Object.keys(params)
        .sort()
        .map((key) => `${key}=${params[key]}`);
}

/** @param {Series} series */
export function seriesText(series) {
    return [series.benchmark, ...paramWords(series.params), series.metric, series.testbed].join(" ");
}

/**
 * "worse", "better", or "neutral" for no change or a metric without a direction.
 * @param {number | null} change
 * @param {Series["better"]} better
 */
export function direction(change, better) {
    if (!change || better === "none") return "neutral";
    return change > 0 === (better === "higher") ? "better" : "worse";
}
