package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/server"
)

// drainTimeout is how long requests may finish after a signal. It is under the
// ten seconds after which Docker kills a container.
const drainTimeout = 8 * time.Second

type serveCommand struct {
	Listen     string        `default:"${default_listen}" placeholder:"HOST:PORT" help:"The address to listen on, or several with commas (default: ${default})."`
	GlueListen string        `placeholder:"HOST:PORT" help:"Also serve the AWS Glue Schema Registry API, on this address or several with commas."`
	Config     string        `placeholder:"FILE" help:"YAML file of these flags. The command line and REGISTRY_* variables win over it."`
	Folder     dataFolder    `embed:""`
	Seeding    seedingFlags  `embed:"" group:"Seeding"`
	Conduct    conductFlags  `embed:"" group:"Rules"`
	Access     accessFlags   `embed:"" group:"Access"`
	Browsers   browserFlags  `embed:"" group:"Browsers"`
	Nodes      nodeFlags     `embed:"" group:"Several nodes"`
	Backups    rotationFlags `embed:"" group:"Backups"`
	Webhooks   hostFlags     `embed:"" group:"Webhooks"`
	NoUsage    bool          `group:"Logging" help:"Do not note which clients use which versions."`
	InUseFor   period        `group:"Logging" default:"30d" help:"How long a version counts as in use after a client has asked for it."`
	AccessLog  bool          `group:"Logging" help:"Log every request."`
	Log        logFlags      `embed:"" group:"Logging"`
	Limits     limitFlags    `embed:"" group:"Limits"`
}

// hostFlags restrict where the registry connects to.
type hostFlags struct {
	WebhookHosts []string `placeholder:"HOST" help:"Names and networks that webhooks may go to, or * or none (default: * with logins, or else none)."`
}

// nodeFlags make the registry one of several nodes.
type nodeFlags struct {
	Database         postgresFlags `embed:""`
	PostgresUpgraded bool          `help:"No node runs the first release any more, so authors' sources may be kept, and large values of configs stored once."`
}

func (f nodeFlags) postgres() server.Postgres {
	return server.Postgres{URL: f.Database.Postgres, Timeout: f.Database.PostgresTimeout, Upgraded: f.PostgresUpgraded}
}

func (*serveCommand) examples() string {
	return `registry serve
registry serve --listen 0.0.0.0:8081 --data /var/lib/registry
registry serve --apply registry.yaml --watch
registry serve --config serve.yaml
registry serve --glue-listen 127.0.0.1:8082
REGISTRY_LISTEN=:8081 REGISTRY_LOG_FORMAT=json registry serve`
}

func (c *serveCommand) Run(ctx context.Context, std streams) (err error) {
	// SIGHUP is caught from the start, so that one during a slow start-up does not end the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	tuneCollector()
	log := c.Log.logger(std.err)
	if err := c.reviewConfluentVariables(log); err != nil {
		return err
	}
	headers, err := c.Browsers.responseHeaders()
	if err != nil {
		return err
	}
	listeners, glueListeners, err := c.listen(ctx)
	if err != nil {
		return err
	}
	defer closeAll(listeners)
	defer closeAll(glueListeners)
	for _, listener := range slices.Concat(listeners, glueListeners) {
		c.Access.warnIfOpen(log, listener.Addr())
	}
	certificates, err := c.Access.loadTLS()
	if err != nil {
		return err
	}
	scheme := "http"
	if certificates != nil {
		scheme = "https"
		withTLS(listeners, certificates)
		withTLS(glueListeners, certificates)
		go certificates.Watch(ctx, log)
	}
	tracerProvider, stopTracing := startTracing(ctx, log)
	defer stopTracing()
	registry, err := server.New(server.Config{
		TracerProvider: tracerProvider,

		DataDir:    c.Folder.Data,
		Logger:     log,
		Version:    release(),
		AccessFile: c.Access.AccessFile,
		Postgres:   c.Nodes.postgres(),
		AccessLog:  c.AccessLog,
		NoUsage:    c.NoUsage,
		InUseFor:   time.Duration(c.InUseFor),
		Backups:    c.Backups.backups(),
		Limits:     c.Limits.limits(),

		DefaultLevel:        c.Conduct.Default.level(),
		ImmutableModes:      c.Conduct.ImmutableModes,
		RejectEmptySubjects: c.Conduct.RejectEmptySubjects,
		EnableThrift:        c.Conduct.EnableThrift,

		Network: &server.Network{
			AllowedHosts:    c.Access.AllowedHosts,
			WebhookHosts:    c.Webhooks.WebhookHosts,
			CORS:            c.Browsers.cors(),
			ResponseHeaders: headers,
		},
	})
	if err != nil {
		return c.Folder.advise(err)
	}
	defer func() { err = errors.Join(err, registry.Close()) }()
	go onSignal(ctx, hangups, func() {
		log.Info("reloading on SIGHUP")
		registry.Reload()
		if certificates != nil {
			certificates.Reload(log)
		}
	})

	// A request that comes before the seeding has ended waits in the listener's queue.
	stopWatching, err := c.Seeding.start(ctx, registry, log, std.out)
	if err != nil {
		return err
	}
	defer stopWatching()

	debug.FreeOSMemory() // An idle registry would keep the garbage of its start-up for minutes.

	for _, listener := range glueListeners {
		log.Info("serving Glue's API", "endpoint", scheme+"://"+reachable(listener.Addr().String()))
	}
	greet(std, scheme+"://"+reachable(listeners[0].Addr().String()), c.Folder.Data)
	for _, listener := range listeners {
		log.Info("serving", "address", listener.Addr().String(), "data", c.Folder.Data, "version", release())
	}
	services := []service{c.newService(registry, listeners, log)}
	if len(glueListeners) > 0 {
		services = append(services, c.newService(registry.Glue(), glueListeners, log))
	}
	return serveUntilDone(ctx, log, services)
}

// service is an HTTP server with its listeners.
type service struct {
	web       *http.Server
	listeners []net.Listener
}

func (c *serveCommand) newService(handler http.Handler, listeners []net.Listener, log *slog.Logger) service {
	web := &http.Server{
		Handler:           handler,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: c.Limits.ClientTimeout,
		IdleTimeout:       2 * time.Minute,
	}
	return service{web: web, listeners: listeners}
}

// onSignal calls fn for each signal, until ctx ends.
func onSignal(ctx context.Context, signals <-chan os.Signal, fn func()) {
	for {
		select {
		case <-signals:
			fn()
		case <-ctx.Done():
			return
		}
	}
}

// greet tells a new user where the registry is, and what to try first.
func greet(std streams, url, data string) {
	fmt.Fprintf(std.out, `The registry is at %[1]s with its data in %[2]s
Open %[1]s/ui/ in a browser, point schema.registry.url at it, or register a first schema:

  curl %[1]s/subjects/greetings-value/versions --json '{"schema": "\"string\""}'

`, url, terminal.Line(data))
}

// serveUntilDone serves until ctx ends or a listener fails, then lets the requests in flight finish.
func serveUntilDone(ctx context.Context, log *slog.Logger, services []service) error {
	group, serving := errgroup.WithContext(ctx)
	for _, s := range services {
		for _, listener := range s.listeners {
			group.Go(func() error {
				if err := s.web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
					return err
				}
				return nil
			})
		}
	}
	<-serving.Done()
	log.Info("draining")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	for _, s := range services {
		group.Go(func() error {
			if err := s.web.Shutdown(drain); err != nil {
				log.Warn("closing connections that did not finish in time")
				return s.web.Close()
			}
			return nil
		})
	}
	return group.Wait()
}
