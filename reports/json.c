/* Everything in a verdict or a backtest, since the other reports may be rendered from this. */
#include "lib/base/json_writer.h"
#include "lib/model/run_file.h"
#include "reports/groups/verdict_groups.h"
#include "reports/report.h"
#include "reports/why.h"

/* One series a line. */
enum {
    LINE_DEPTH = 2
};

static void write_series(JsonWriter *json, const SeriesVerdict *series)
{
    json_begin_object(json, NULL);
    run_file_write_series(json, &series->series);
    json_write_string(json, "status", series_status_name(series->status));
    json_write_number(json, "baseline", series->baseline);
    json_write_number(json, "value", series->value);
    json_write_number(json, "change", series->change);
    json_write_estimate(json, "low", series->low);
    json_write_estimate(json, "high", series->high);
    json_write_number(json, "drift", series->drift);
    json_write_estimate(json, "detectable", series->detectable);
    json_write_estimate(json, "noise", series->noise);
    json_write_count(json, "points", series->points);
    json_write_integer(json, "runs", series->runs);
    json_write_integer(json, "pairs", series->pairs);
    json_write_string(json, "code", reason_name(series->code));
    json_write_string(json, "reason", series->reason);
    if (series->is_routine)
        json_write_bool(json, "routine", true);
    if (series->needs_rerun)
        json_write_bool(json, "rerun", true);
    if (series->trend_count > 0) {
        const size_t past = series->trend_history_count;
        json_write_numbers(json, "recent", series->trend, past);
        json_write_numbers(json, "values", series->trend + past, series->trend_count - past);
    }
    json_end_object(json);
}

static void write_number_or_null(JsonWriter *json, const char *key, int64_t number)
{
    if (number != 0)
        json_write_integer(json, key, number);
    else
        json_write_null(json, key);
}

void report_json(Buffer *out, const Verdict *verdict)
{
    JsonWriter json = json_begin_document(out, LINE_DEPTH);
    json_write_string(&json, "verdict", outcome_name(verdict->outcome));
    json_write_string(&json, "summary", report_headline(out->arena, verdict));
    json_write_integer(&json, "exit_code", verdict->exit_code);
    json_write_integer(&json, "runs", verdict->runs);
    json_write_integer(&json, "max_runs", verdict->max_runs);
    json_write_number(&json, "false_alarms", verdict->false_alarms);
    json_write_bool(&json, "needs_other_runner", verdict->needs_other_runner);
    json_write_count(&json, "too_noisy", verdict->too_noisy);
    json_write_string(&json, "rename", verdict->rename);
    json_write_strings(&json, "awaited", verdict->awaited.items, verdict->awaited.count);
    json_write_strings(&json, "notes", verdict->notes.items, verdict->notes.count);
    json_write_string(&json, "project", verdict->project);
    json_write_string(&json, "commit", verdict->commit);
    json_write_string(&json, "base_commit", verdict->base_commit);
    json_write_string(&json, "base_branch", verdict->base_branch);
    json_write_string(&json, "history_commit", verdict->history_commit);
    json_write_string(&json, "policy_source", verdict->policy_source);
    write_number_or_null(&json, "pr", verdict->pr);
    write_number_or_null(&json, "check_id", verdict->check_id);
    const Groups groups = verdict_groups(out->arena, verdict);
    groups_write(&json, "groups", &groups);
    why_section_json(&json, "explanations", &verdict->explanations);
    json_begin_array(&json, "series");
    for (size_t i = 0; i < verdict->series_count; i++)
        write_series(&json, &verdict->series[i]);
    json_end_array(&json);
    json_end_object(&json);
}

static void write_recall(JsonWriter *json, const BacktestRecall *recall)
{
    json_begin_object(json, NULL);
    json_write_number(json, "effect", recall->effect);
    json_write_count(json, "tried", recall->tried);
    json_write_count(json, "caught", recall->caught);
    json_end_object(json);
}

static void write_backtest_series(JsonWriter *json, const BacktestSeries *series)
{
    json_begin_object(json, NULL);
    run_file_write_series(json, &series->series);
    json_write_number(json, "noise", series->noise);
    json_write_number(json, "detectable", series->detectable);
    json_write_count(json, "reruns", series->reruns);
    json_write_count(json, "false_alarms", series->false_alarms);
    json_end_object(json);
}

static void write_alarm(JsonWriter *json, const BacktestAlarm *alarm)
{
    json_begin_object(json, NULL);
    json_write_string(json, "commit", alarm->commit);
    run_file_write_series(json, &alarm->series);
    json_write_number(json, "change", alarm->change);
    json_write_bool(json, "lasting", alarm->is_lasting);
    json_end_object(json);
}

void report_backtest_json(Buffer *out, const Backtest *backtest)
{
    JsonWriter json = json_begin_document(out, LINE_DEPTH);
    json_write_number(&json, "false_alarm_rate", backtest->false_alarm_rate);
    json_write_number(&json, "budget", backtest->budget);
    json_write_count(&json, "commits", backtest->commits);
    json_write_count(&json, "replayed", backtest->replayed);
    json_write_count(&json, "false_alarms", backtest->false_alarms);
    json_write_count(&json, "lasting_changes", backtest->lasting_changes);
    json_write_number(&json, "rerun_rate", backtest->rerun_rate);
    json_write_number(&json, "runs_per_pr", backtest->runs_per_pr);
    json_write_integer(&json, "max_runs", backtest->max_runs);
    json_write_number(&json, "detectable", backtest->detectable);
    json_write_strings(&json, "notes", backtest->notes.items, backtest->notes.count);
    json_begin_array(&json, "recall");
    for (size_t i = 0; i < BACKTEST_EFFECTS; i++)
        write_recall(&json, &backtest->recall[i]);
    json_end_array(&json);
    json_begin_array(&json, "alarms");
    for (size_t i = 0; i < backtest->alarm_count; i++)
        write_alarm(&json, &backtest->alarms[i]);
    json_end_array(&json);
    json_begin_array(&json, "series");
    for (size_t i = 0; i < backtest->series_count; i++)
        write_backtest_series(&json, &backtest->series[i]);
    json_end_array(&json);
    json_end_object(&json);
}
