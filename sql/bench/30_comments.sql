-- What psql's \d+ and `benchgate sql columns` show.

COMMENT ON SCHEMA bench IS 'Benchmark results and verdicts. These names are stable; those in the schema store are not.';

COMMENT ON VIEW bench.acceptances IS 'Who accepted what a check found, and why.';
COMMENT ON VIEW bench.alerts IS 'One row for each shift, drift, silent testbed, and set of failing or missing series.';
COMMENT ON VIEW bench.baselines IS 'One row for each series in each baseline.';
COMMENT ON VIEW bench.changes IS 'Where each series shifted, as of the last refresh.';
COMMENT ON VIEW bench.check_curves IS 'The golden curves that a check was given.';
COMMENT ON VIEW bench.check_results IS 'One row for each series in each check.';
COMMENT ON VIEW bench.checks IS 'One row for each verdict given, with the runs, history and policy behind it.';
COMMENT ON VIEW bench.commits IS 'The commits of base runs, and their first-parent ancestors.';
COMMENT ON VIEW bench.digest IS 'The lines of each branch''s digest: what its newest baseline brought, and the open alerts.';
COMMENT ON VIEW bench.kernels IS 'One row for each kernel, at each launch shape, of each stored profile.';
COMMENT ON VIEW bench.profiles IS 'One row for each GPU profile that is attached to a run, with the make-up of its step.';
COMMENT ON VIEW bench.projects IS 'The projects that this login may see.';
COMMENT ON VIEW bench.results IS 'One row for each series in each run that is not withdrawn. History has kind = ''base''.';
COMMENT ON VIEW bench.runs IS 'One row for each measurement of a commit.';
COMMENT ON VIEW bench.series IS 'One row for each thing measured: testbed, benchmark, params and metric.';

COMMENT ON FUNCTION bench.compare(text, text, text) IS
    'Each series at two commits, worst first: the median of each commit''s runs, and the newest baseline''s noise.';
COMMENT ON FUNCTION bench.history(bigint, text) IS
    'One series along a branch (by default the main one), oldest first, in the order of its commits.';
COMMENT ON FUNCTION bench.recent(bigint, integer, text, timestamptz) IS
    'The newest points of bench.history(), or the newest of those measured since a time, without reading the older ones.';
COMMENT ON FUNCTION bench.latest(text, text, bigint[]) IS
    'The newest result on a branch (by default the main one) of each series, or of those given.';
COMMENT ON FUNCTION bench.median(double precision[]) IS 'The median of an array, such as samples.';
COMMENT ON FUNCTION bench.run_contexts(text, bigint[]) IS
    'The distinct contexts of the results of these runs, by run and testbed, with how many results have each.';
COMMENT ON FUNCTION bench.series_values(text, bigint[], integer) IS
    'Each series'' values in these runs, in their order, without failures. With ends, only that many at each end are sure to be there.';
COMMENT ON FUNCTION bench.run_order(text, text) IS
    'The runs of a branch''s history (by default the main one''s), numbered from the oldest in the order of its commits.';
COMMENT ON FUNCTION bench.worsening(double precision, double precision, text) IS
    'The change as a fraction, positive when it is for the worse. NULL if better is none.';

-- A row without a view describes the column of that name in every view that has no row of its own.
DO $$
DECLARE
    described record;
BEGIN
    FOR described IN
        SELECT DISTINCT ON (view.name, attribute.attname) view.name AS view, attribute.attname AS name, meaning.text
        FROM unnest(store.public_views()) AS view (name)
        JOIN pg_attribute AS attribute ON attribute.attrelid = ('bench.' || view.name)::regclass
        JOIN (VALUES
            (NULL, 'accepted_by', 'Who accepted it.'),
            (NULL, 'base_branch', 'The branch that a PR is to be merged into.'),
            (NULL, 'base_commit', 'The commit of the base branch that a PR was built on.'),
            (NULL, 'benchmark', 'The name, as its producer spelled it.'),
            (NULL, 'better', 'lower, higher, or none for a metric that never gates.'),
            (NULL, 'branch', 'The branch that was measured.'),
            (NULL, 'check_id', 'Joins bench.checks.'),
            (NULL, 'commit', 'The commit that was built.'),
            (NULL, 'committed_at', 'When the commit was made; if that is unknown, when it was first measured.'),
            (NULL, 'confirmed', 'Whether enough runs have shown it to open an issue.'),
            (NULL, 'context', 'Driver, image, runner and the like. Never part of a series'' identity.'),
            (NULL, 'created_at', 'When it was made.'),
            (NULL, 'detectable', 'The smallest change that a check could detect, as a fraction.'),
            (NULL, 'first_bad', 'What bisecting found: one commit, or several if some did not build.'),
            (NULL, 'groups', 'What the changed series have in common, largest first.'),
            (NULL, 'issue', 'The number of its issue on the code host.'),
            (NULL, 'device', 'The card, if the capture names it.'),
            (NULL, 'explanations', 'What profiles say of the cause, as `explain --json` gives each.'),
            (NULL, 'kind', 'base (history), pr, paired (the base, rerun beside a PR) or bisect.'),
            (NULL, 'measured_at', 'When the run was measured.'),
            (NULL, 'metric', 'What was measured, such as time.'),
            (NULL, 'params', 'An object of strings, such as {"m": "4096"}.'),
            (NULL, 'parent', 'The commit''s first parent, if known.'),
            (NULL, 'points', 'How many values of history it rests on.'),
            (NULL, 'pr', 'The pull request''s number, or NULL.'),
            (NULL, 'previous_commit', 'The last commit measured at the old level.'),
            (NULL, 'profile_id', 'Joins bench.profiles and bench.kernels.'),
            (NULL, 'project', 'The project''s name.'),
            (NULL, 'reason', 'Why it was accepted.'),
            (NULL, 'run_id', 'Joins bench.runs.'),
            (NULL, 'samples', 'The repetitions within the run or, with steps, a curve. NULL once pruned.'),
            (NULL, 'series_count', 'How many series it is about.'),
            (NULL, 'series_id', 'Joins bench.series. A renamed series appears under its new name and id.'),
            (NULL, 'shifted_at', 'When the first run that showed it was measured.'),
            (NULL, 'steps', 'For a curve, the step of each sample.'),
            (NULL, 'subject', 'The first line of the commit''s message, if git was at hand.'),
            (NULL, 'suite', 'The named set of benchmarks that ran together.'),
            (NULL, 'testbed', 'The hardware on which values are comparable.'),
            (NULL, 'unit', 'A base unit: s, B, B/s, FLOP/s, token/s, J, W, 1 for plain numbers; else as written.'),

            ('acceptances', 'accepted_at', 'When it was accepted.'),
            ('acceptances', 'commit', 'The head commit whose check was accepted.'),

            ('alerts', 'alert_id', 'What `benchgate alert accept` and `bisect` take.'),
            ('alerts', 'closed_at', 'When it stopped being open.'),
            ('alerts', 'commit', 'The first commit measured at the new level; for silence, the last measured.'),
            ('alerts', 'kind', 'shift, drift, silence, failing or missing.'),
            ('alerts', 'notes', 'What else changed at that point, such as the driver.'),
            ('alerts', 'opened_at', 'When a refresh raised it.'),
            ('alerts', 'series', 'What moved, most first, each with before, after and change.'),
            ('alerts', 'state', 'open, snoozed, accepted, muted, fixed, blip or ignored.'),
            ('alerts', 'snoozed_until', 'When a snoozed alert is open again.'),
            ('alerts', 'summary', 'What moved, in one line.'),
            ('alerts', 'triage', 'What people did with it, oldest first, each with action, author, reason and done_at.'),
            ('alerts', 'testbed', 'The testbed that fell silent.'),
            ('alerts', 'unbuildable', 'The commits that bisecting could not measure.'),

            ('baselines', 'commit', 'The newest commit in it.'),
            ('baselines', 'level', 'The series'' usual value.'),
            ('baselines', 'names', 'The names that it is pinned under.'),
            ('baselines', 'noise', 'The usual variation between runs, as a fraction.'),
            ('baselines', 'number', 'Counts the project''s baselines from 1.'),

            ('changes', 'after', 'The level since.'),
            ('changes', 'before', 'The level until then.'),
            ('changes', 'change', 'Signed, as a fraction of before.'),
            ('changes', 'commit', 'The first commit measured at the new level.'),

            ('check_curves', 'samples', 'The golden value at each step.'),
            ('check_curves', 'testbed', 'As the golden file was read, which may name none of the project''s.'),

            ('check_results', 'baseline', 'The value that was expected.'),
            ('check_results', 'change', 'Signed, as a fraction of baseline.'),
            ('check_results', 'code', 'A short fixed word for the reason, for programs to read.'),
            ('check_results', 'commit', 'The head commit that was judged.'),
            ('check_results', 'drift', 'The change from the oldest level of its history, as a fraction, if it has crept.'),
            ('check_results', 'high', 'The upper end of an interval for change.'),
            ('check_results', 'low', 'The lower end of an interval for change.'),
            ('check_results', 'noise', 'The usual variation between runs, as a fraction.'),
            ('check_results', 'pairs', 'How many pairs of base and PR the status rests on; 0 if the history decided.'),
            ('check_results', 'reason', 'The status, in plain words.'),
            ('check_results', 'recent', 'The newest values of its history, if the series stood out.'),
            ('check_results', 'run_values', 'Its value in each of the commit''s runs, if the series stood out.'),
            ('check_results', 'status', 'regressed, suspect, improved, unchanged, accepted, new, missing, failed or ignored.'),
            ('check_results', 'value', 'The commit''s value, over its runs.'),

            ('checks', 'awaited', 'The suites and shards that had not come.'),
            ('checks', 'baseline', 'The number of the baseline that it was judged against; NULL for live history.'),
            ('checks', 'check_id', 'A commit''s newest check has its greatest id.'),
            ('checks', 'checked_at', 'When the verdict was given.'),
            ('checks', 'commit', 'The head commit that was judged.'),
            ('checks', 'engine_version', 'Rises when the same input could get another verdict.'),
            ('checks', 'exit_code', 'What the command exited with.'),
            ('checks', 'expected_suites', 'The suites named by --expect.'),
            ('checks', 'has_golden', 'Whether it was given golden values.'),
            ('checks', 'history_run_ids', 'The runs that it was judged against.'),
            ('checks', 'is_final', 'Whether --final said that no more runs would come.'),
            ('checks', 'max_runs', 'How many runs the policy allowed for deciding.'),
            ('checks', 'next_step', 'What the verdict asked of the author; NULL if nothing.'),
            ('checks', 'notes', 'The verdict''s remarks.'),
            ('checks', 'policy', 'The base branch''s benchgate.yml; NULL for the defaults.'),
            ('checks', 'policy_source', 'Where the policy came from.'),
            ('checks', 'program_version', 'Of benchgate.'),
            ('checks', 'proposed_policy', 'The PR''s own benchgate.yml, which can only have tightened the policy.'),
            ('checks', 'run_ids', 'The runs that were judged.'),
            ('checks', 'skip_reason', 'Why the gate was bypassed.'),
            ('checks', 'skipped_by', 'Who bypassed the gate.'),
            ('checks', 'summary', 'The verdict in one line, such as: 2 of 56 series regressed.'),
            ('checks', 'verdict', 'skipped, fail, pending, inconclusive, no-baseline or pass.'),

            ('commits', 'commit', 'Its name, as it was given.'),

            ('commits', 'tags', 'The git tags that name it.'),

            ('digest', 'alert_id', 'Joins bench.alerts. NULL for a gain or a return.'),
            ('digest', 'commit', 'The first commit measured at the new level.'),
            ('digest', 'is_new', 'Whether it came with the newest baseline, or since.'),
            ('digest', 'kind', 'An alert''s kind; gain; or return, for a step back to a worse level that was held lately.'),
            ('digest', 'notes', 'What else changed at that point, such as the driver.'),
            ('digest', 'place', 'Numbers the branch''s lines from 1, the most pressing first.'),
            ('digest', 'state', 'The alert''s: open, fixed, blip or ignored.'),
            ('digest', 'summary', 'What moved, in one line.'),
            ('kernels', 'arch', 'What it was compiled for, in a compiler''s report.'),
            ('kernels', 'benchmark', 'What was profiled; NULL for the whole run.'),
            ('kernels', 'block', 'Such as 128x1x1; NULL if unknown.'),
            ('kernels', 'bytes', 'What a copy moves in a step.'),
            ('kernels', 'call_time', 'Seconds that one call takes, on average.'),
            ('kernels', 'calls', 'In a step, on one GPU.'),
            ('kernels', 'category', 'kernel, communication or copy.'),
            ('kernels', 'grid', 'Such as 1024x1x1; NULL if unknown, and for small shapes that were merged.'),
            ('kernels', 'kernel', 'The whole name, as the capture has it.'),
            ('kernels', 'label', 'The name, shortened for people.'),
            ('kernels', 'local_bytes', 'A thread''s stack, which is where registers spill to.'),
            ('kernels', 'operator', 'What launched most of its calls.'),
            ('kernels', 'registers', 'For each thread.'),
            ('kernels', 'shared_bytes', 'Shared memory, for each block.'),
            ('kernels', 'steps', 'How many the capture marks. With 0, amounts are for the whole capture.'),
            ('kernels', 'testbeds', 'Those of its run.'),
            ('kernels', 'time', 'Seconds of a step that it takes, with overlap counted once.'),

            ('profiles', 'benchmark', 'What was profiled; NULL for the whole run.'),
            ('profiles', 'communication', 'Seconds of a step in collectives that no kernel hides.'),
            ('profiles', 'compute', 'Seconds of a step in kernels.'),
            ('profiles', 'copy', 'Seconds of a step in copies that nothing hides.'),
            ('profiles', 'digest', 'All that is kept of the capture. Saved to a file, `explain` reads it.'),
            ('profiles', 'format', 'pytorch, jax, nsys, ncu, rocprof, ptxas or cuobjdump.'),
            ('profiles', 'idle', 'Seconds of the median step in which the GPU waits; NULL without a timeline.'),
            ('profiles', 'steps', 'How many the capture marks. With 0, times are for the whole capture.'),
            ('profiles', 'testbeds', 'Those of its run.'),

            ('projects', 'baseline', 'The number of its newest baseline.'),
            ('projects', 'main_branch', 'main or master if it has runs, else the branch of the newest base run.'),
            ('projects', 'is_public', 'Whether a server lets anyone read it.'),
            ('projects', 'repo', 'Its repository on the server''s code host.'),
            ('projects', 'repo_host', 'The kind of code host at repo_url: github, gitlab or gitea.'),
            ('projects', 'repo_url', 'Its repository''s web page, for links to commits and PRs.'),

            ('results', 'context', 'The run''s context, with this result''s own on top.'),
            ('results', 'digest', 'Of an output that must not change.'),
            ('results', 'error', 'Why the benchmark failed; NULL if it did not.'),
            ('results', 'value', 'In the unit given; by default the median of the samples.'),

            ('runs', 'head_commit', 'The commit reported on. It differs from commit when a PR''s merge was built.'),
            ('runs', 'is_withdrawn', 'Whether `benchgate run withdraw` took it out of history.'),
            ('runs', 'job', 'The CI job that measured it.'),
            ('runs', 'received_at', 'When it was stored.'),
            ('runs', 'rerun', '0 for a job''s first run, then counts its reruns.'),
            ('runs', 'result_count', 'How many series it holds.'),
            ('runs', 'run_id', 'What `benchgate run withdraw` takes.'),
            ('runs', 'run_key', 'A second upload with this key stores nothing.'),
            ('runs', 'shard', 'Which part of its suite it is, from 1.'),
            ('runs', 'shard_count', 'How many parts its suite has.'),
            ('runs', 'testbeds', 'Those of its results.'),

            ('series', 'renamed_to', 'The series that the other views show this one under; NULL unless it was renamed.'),
            ('series', 'series_id', 'What bench.history() takes.')
        ) AS meaning (view, name, text) ON meaning.name = attribute.attname AND COALESCE(meaning.view, view.name) = view.name
        ORDER BY view.name, attribute.attname, meaning.view NULLS LAST
    LOOP
        EXECUTE format('COMMENT ON COLUMN bench.%I.%I IS %L', described.view, described.name, described.text);
    END LOOP;
END
$$;
