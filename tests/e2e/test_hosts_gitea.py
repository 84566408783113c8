"""What only a real host can show: how it renders the comment, and what it makes of a token's scopes."""

import re

import pytest
from forge import BOT, MAINTAINER, REPO
from team import on_hosts

pytest_plugins = ["team_fixtures"]
pytestmark = [pytest.mark.full, on_hosts("gitea")]

NAMES = [f"@{MAINTAINER}", "#1", f"{REPO}#1", "a|b", "a\\|b", "`", "``x", "</table><h1>", "[a](http://127.0.0.1/)"]


def test_names_mention_nobody_link_nothing_and_keep_the_table_whole(team):
    host = team.host
    pr, _ = team.propose("topic")
    job = team.pull_job(pr)
    results = job.write_run("results.json", {name: {"error": f"{name}\n| {name}"} for name in NAMES})
    job("check", results, "--comment", expect=1)

    [comment] = re.findall(r'markup[^>]*>\s*(<h3.*?)<div id="issuecomment', host.page(f"/pulls/{pr}"), re.DOTALL)
    assert not re.findall(r'<a [^>]*(?:mention|ref-issue|127\.0\.0\.1/")|<h1', comment)
    rows = re.findall(r"<tr>.*?</tr>", comment.split("</table>")[0], re.DOTALL)
    assert len([row for row in rows if "failed" in row]) == len(NAMES)
    assert len({len(re.findall("<t[dh][ >]", row)) for row in rows}) == 1


def test_a_token_with_too_few_scopes_is_told_which(team):
    host = team.host
    pr, head = team.propose("topic")
    job = team.pull_job(pr)

    reading = job.with_env(GITEA_TOKEN=host.server.make_token(BOT, "read:repository,read:issue"))
    complaints = team.check(reading).stderr
    assert "needs the scope 'write:repository'" in complaints and "needs the scope 'write:issue'" in complaints

    nameless = job.with_env(GITEA_TOKEN=host.server.make_token(BOT, "write:repository,write:issue"))
    team.check(nameless)
    comment = team.comment(pr)
    team.check(nameless)
    assert (team.comment(pr).id, team.shows(head)) == (comment.id, "pass")

    host.call("PUT", f"/collaborators/{BOT}", {"permission": "write"})
    host.say(pr, MAINTAINER, "/benchgate skip")
    done = team.check(job)
    assert "to belong to an administrator of the repository" in done.stdout + done.stderr
    assert done.json["verdict"] == "pass"
