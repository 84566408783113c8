/* Resolving an address sends nothing. */
#include <string.h>

#include "hosts/host.h"
#include "tests/unit.h"

static Pairs variable(Arena *arena, const char *name, const char *value)
{
    return pairs_from(arena, &(Pair){name, value}, 1);
}

static void each_host_has_its_own_token_variable(void **state)
{
    Pairs environment = variable(*state, "GITHUB_TOKEN", "for-github\n");
    HostAddress github = {.kind = "github", .url = "http://127.0.0.1:1/api/v3/", .repo = "acme/kernels"};
    Error error;
    assert_true(host_resolve(*state, &github, &environment, &error));
    assert_string_equal(github.token, "for-github");
    assert_string_equal(github.url, "http://127.0.0.1:1/api/v3");

    HostAddress gitlab = {.kind = "gitlab", .url = "http://127.0.0.1:1", .repo = "acme/gpu/kernels"};
    assert_false(host_resolve(*state, &gitlab, &environment, &error));
    assert_string_equal(error.message, "no token for GitLab");
    assert_non_null(strstr(error.hint, "GITLAB_TOKEN"));

    pairs_set(*state, &environment, "BENCHGATE_HOST_TOKEN", "for-any");
    github.token = NULL;
    assert_true(host_resolve(*state, &github, &environment, &error));
    assert_string_equal(github.token, "for-any");
}

static void a_bad_address_is_refused_with_the_next_step(void **state)
{
    static const struct {
        HostAddress address;
        const char *message;
        const char *hint;
    } cases[] = {
        {{.repo = "a/b"}, "cannot tell which code host this is", "--host github"},
        {{.kind = "svn"}, "unknown code host 'svn'", "--host github"},
        {{.kind = "gitea", .repo = "a/b"}, "no API root for Gitea", "https://HOST/api/v1"},
        {{.kind = "gitea", .url = "file:///tmp"}, "bad API root for Gitea", "--host-url"},
        {{.kind = "gitea", .url = "http://me:secret@127.0.0.1"}, "bad API root for Gitea", "no password"},
        {{.kind = "gitea", .url = "http://127.0.0.1"},
         "cannot tell which Gitea repository this is",
         "--repo"},
        {{.kind = "gitea", .url = "http://127.0.0.1", .repo = "a"}, "bad repository 'a'", "OWNER/NAME"},
        {{.kind = "gitea", .url = "http://127.0.0.1", .repo = "a/../b"}, "bad repository 'a/../b'", "--repo"},
        {{.kind = "gitea", .url = "http://127.0.0.1", .repo = "a/b?c"}, "bad repository 'a/b?c'", "--repo"},
    };
    Pairs environment = variable(*state, "BENCHGATE_HOST_TOKEN", "token");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        HostAddress address = cases[i].address;
        Error error;
        assert_false(host_resolve(*state, &address, &environment, &error));
        assert_string_equal(error.message, cases[i].message);
        assert_non_null(strstr(error.hint, cases[i].hint));
    }
}

static void a_bad_time_limit_is_refused(void **state)
{
    Pairs environment = variable(*state, "BENCHGATE_HOST_PATIENCE", "nan");
    HostAddress address = {.kind = "gitea", .url = "http://127.0.0.1", .repo = "a/b", .token = "token"};
    Error error;
    assert_false(host_resolve(*state, &address, &environment, &error));
    assert_string_equal(error.message, "bad BENCHGATE_HOST_PATIENCE 'nan'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(each_host_has_its_own_token_variable),
        arena_test(a_bad_address_is_refused_with_the_next_step),
        arena_test(a_bad_time_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
