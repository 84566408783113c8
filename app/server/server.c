#include "app/server/server.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "app/server/http/exchange.h"
#include "app/server/http/listener.h"
#include "app/server/log.h"
#include "app/server/outbox_worker.h"
#include "app/server/routes/dashboard.h"
#include "app/terminal/console.h"
#include "lib/sys/memory.h"
#include "lib/sys/process.h"

enum {
    LOOKUP_CONNECTIONS = 4,
    OUTBOX_CONNECTIONS = 1,
    DRAIN_SECONDS = 60,
    SWEEP_NANOSECONDS = 100 * 1000 * 1000,
    CONNECTION_MEMORY_BYTES = 64 * 1024, /* bounds a request's URL and headers */
    MALLOC_ARENAS = 4,
    MAPPED_BLOCK_BYTES = 1024 * 1024,
    KEPT_FREE_BYTES =
        4 * 1024 * 1024, /* in each of those, so that a usual check asks the kernel for little */
};

static void track_connection(void *closure, struct MHD_Connection *connection, void **context,
                             enum MHD_ConnectionNotificationCode code)
{
    Service *service = closure;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        watchdog_forget(service->watchdog, *context);
        return;
    }
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    *context = watchdog_watch(service->watchdog, socket, tls ? tls->tls_session : NULL);
}

/* Routes are matched before decoding, so that a project's name may hold a slash. */
static size_t leave_escaped(void *closure, struct MHD_Connection *connection, char *text)
{
    (void)closure;
    (void)connection;
    return strlen(text);
}

static struct MHD_Daemon *start_daemon(Service *service, const ServerSettings *settings, int socket)
{
    unsigned flags =
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC;
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)settings->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)settings->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem plain[] = {{MHD_OPTION_END, 0, NULL}};
    if (settings->certificate)
        flags |= MHD_USE_TLS;

    /* The library's own time-out is for a client that does not read its answer. */
    /* clang-format off */
    return MHD_start_daemon(flags, 0, NULL, NULL, exchange_handle, service,
                            MHD_OPTION_LISTEN_SOCKET, socket,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)WATCHDOG_MOST_CONNECTIONS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
                            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)(2 * settings->client_timeout_seconds + 5),
                            MHD_OPTION_NOTIFY_COMPLETED, exchange_complete, service,
                            MHD_OPTION_NOTIFY_CONNECTION, track_connection, service,
                            MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
                            MHD_OPTION_ARRAY, settings->certificate ? tls : plain,
                            MHD_OPTION_END);
    /* clang-format on */
}

static void prepare_process(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    /* By default glibc keeps what each thread has freed, up to the largest upload ever seen. */
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK_BYTES);
    mallopt(M_TOP_PAD, KEPT_FREE_BYTES);
}

/* A database that is away may come back, and clients retry. One at the wrong version will not recover by
 * itself. */
static bool check_database(Arena *arena, Service *service, Error *error)
{
    Store *store;
    if (pool_take(arena, service->pool, &store, error)) {
        pool_give_back(service->pool, store);
        return true;
    }
    if (error->kind != ERROR_UNAVAILABLE)
        return false;
    console_error_as_warning(error);
    return true;
}

/* Waits a moment, and ends the slow connections. Returns whether a signal to stop came. */
static bool tick(Service *service, const sigset_t *stop_signals)
{
    bool was_signalled =
        sigtimedwait(stop_signals, NULL, &(struct timespec){.tv_nsec = SWEEP_NANOSECONDS}) > 0;
    for (int ended = watchdog_sweep(service->watchdog); ended > 0; ended--)
        metrics_count_request(service->metrics, "none", MHD_HTTP_REQUEST_TIMEOUT, 0);
    return was_signalled;
}

static void drain(Arena *arena, Service *service, struct MHD_Daemon *daemon, const sigset_t *stop_signals)
{
    JsonWriter line = log_begin(arena, "draining");
    json_write_integer(&line, "open_requests", service->open_requests);
    service->is_draining = true;
    sem_post(&service->outbox_signal);

    /* Refuses new connections at once; closing must wait until the library has stopped. */
    MHD_socket socket = MHD_quiesce_daemon(daemon);
    shutdown(socket, SHUT_RDWR);
    log_end(&line);

    double deadline = process_clock() + DRAIN_SECONDS;
    bool was_signalled_again = false;
    do
        was_signalled_again = tick(service, stop_signals);
    while (service->open_requests > 0 && process_clock() < deadline && !was_signalled_again);
    MHD_stop_daemon(daemon);
    close(socket);
}

static bool serve(Arena *arena, Service *service, const ServerSettings *settings, Error *error)
{
    /* Blocked before any thread starts, so that they reach only tick(). */
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);

    Listener listener;
    if (!listener_open(arena, settings->listen, &listener, error))
        return false;
    struct MHD_Daemon *daemon = start_daemon(service, settings, listener.socket);
    if (!daemon) {
        error_set(error, ERROR_INPUT, "cannot start the HTTP service");
        return error_hint(error, settings->certificate
                                     ? "check that --tls-cert and --tls-key are a matching pair in PEM"
                                     : "check this user's limits on processes and open files");
    }
    if (!listener.is_loopback && !settings->certificate)
        console_progress(
            "warning: tokens will cross the network in the clear; give --tls-cert and --tls-key, or put "
            "a proxy with TLS in front");
    console_printf("listening on %s://%s\n", settings->certificate ? "https" : "http", listener.address);
    bool ok = console_flush(error);

    pthread_t outbox_worker;
    bool has_worker =
        ok && service->host && pthread_create(&outbox_worker, NULL, outbox_worker_run, service) == 0;
    if (ok && service->host && !has_worker)
        ok = error_set(error, ERROR_INTERNAL, "cannot start the thread that posts verdicts");
    while (ok && !tick(service, &stop_signals))
        continue;
    drain(arena, service, daemon, &stop_signals);
    if (has_worker)
        pthread_join(outbox_worker, NULL);
    return ok;
}

bool server_run(Arena *arena, const ServerSettings *settings, Error *error)
{
    prepare_process();
    const size_t memory = settings->memory_bytes ? settings->memory_bytes : memory_available(arena) / 2;
    Service service = {
        .pool = pool_new(arena, &settings->database, (size_t)settings->limits.workers + OUTBOX_CONNECTIONS),
        .lookups = pool_new(arena, &settings->database, LOOKUP_CONNECTIONS),
        .admission = admission_new(arena, &settings->limits),
        /* What is assured to every worker comes to a quarter more. */
        .memory = {.limit = memory, .assured = memory / 4 / (size_t)settings->limits.workers},
        .health = health_new(arena),
        .watchdog = watchdog_new(arena, settings->client_timeout_seconds),
        .metrics = metrics_new(arena),
        .host = settings->host,
        .dashboard = settings->dashboard,
        .assets_folder = dashboard_assets_folder(arena),
    };
    sem_init(&service.outbox_signal, 0, 0);
    return check_database(arena, &service, error) && serve(arena, &service, settings, error);
}
