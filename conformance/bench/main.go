// Command bench measures a registry from outside, beside a bare net/http handler
// that gets the same requests and returns the same bytes.
//
//	go run ./conformance/bench                  the table of requests
//	go run ./conformance/bench -postgres URL    with rows for three nodes, on an empty database
//	go run ./conformance/bench -url URL -pid N  any empty registry; -pid adds its CPU
//	go run ./conformance/bench -scale           10,000 versions against a million
//	go run ./conformance/bench -usage           cached reads with usage against those without
//
// Server CPU and memory come from /proc, so those columns need Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"time"
)

// options holds the command's flags.
type options struct {
	binary, url, login, postgres, data string
	pid                                int
	// subjects is the size of the table's registry, and large that of -scale.
	subjects, large int
	history, rounds int
	duration        time.Duration
	rows            *regexp.Regexp
}

func main() {
	var o options
	flag.StringVar(&o.binary, "bin", "", "the registry binary; by default it is built from the checkout")
	flag.StringVar(&o.url, "url", "", "measure the empty registry at this `URL`")
	flag.StringVar(&o.login, "login", "", "`user:secret` for -url")
	flag.IntVar(&o.pid, "pid", 0, "the process behind -url, if it is on this machine")
	flag.StringVar(&o.postgres, "postgres", "", "add rows for three nodes on the empty database at this `URL`")
	flag.StringVar(&o.data, "data", "", "keep the data of -scale in this `folder`, and seed it only once")
	flag.IntVar(&o.subjects, "subjects", 1000, "subjects of 10 versions each")
	flag.IntVar(&o.large, "large", 100_000, "subjects in the large registry of -scale")
	flag.DurationVar(&o.duration, "time", 3*time.Second, "how long to drive each row, and its baseline")
	flag.IntVar(&o.history, "history", longHistory, "versions of the subject that is checked transitively")
	flag.IntVar(&o.rounds, "rounds", 10, "how many turns each row and its baseline take in that time")
	rows := flag.String("rows", "", "measure only the rows that match this `pattern`")
	scale := flag.Bool("scale", false, "measure what changes with the size of the registry")
	usage := flag.Bool("usage", false, "measure what keeping usage adds to cached reads")
	baseline := flag.Bool("baseline", false, "be the baseline server (used by the benchmark itself)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	o.rows, err = regexp.Compile(*rows)
	switch {
	case err != nil: // Reported below.
	case o.rounds < 1 || o.history < 1 || o.history > longHistory:
		err = fmt.Errorf("give at least 1 for -rounds, and 1 to %d for -history", longHistory)
	case *baseline:
		err = serveBaseline()
	case *scale:
		err = withLab(ctx, o, measureScale)
	case *usage:
		err = withLab(ctx, o, measureUsage)
	default:
		err = withLab(ctx, o, measureTable)
	}
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
