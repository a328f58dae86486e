// Package metrics counts what a registry does, for Prometheus.
//
// No label takes a value that a client chooses: a route is its pattern, and
// every request that finds none shares one. So the number of series is bounded
// by the table of routes, and no subject's name is given away.
package metrics

import (
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"
)

// ContentType is that of what [Metrics.Write] writes.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

const namespace = "registry"

// Metrics is the instruments of one registry. It is safe for concurrent use.
type Metrics struct {
	all            *prometheus.Registry
	requests       *prometheus.CounterVec
	refusals       *prometheus.CounterVec
	latency        *prometheus.HistogramVec
	commitTime     prometheus.Observer
	commitChanges  prometheus.Observer
	cacheHits      prometheus.Counter
	cacheMisses    prometheus.Counter
	backupFailures prometheus.Counter

	mu sync.RWMutex
	// series spares a request the hashing of its labels. It is guarded by mu.
	series map[outcome]series
}

// outcome is the labels of an answered request.
type outcome struct {
	method string
	route  string
	status int
}

// series is the instruments of one outcome.
type series struct {
	count   prometheus.Counter
	latency prometheus.Observer
}

// New makes the instruments.
func New(version string) *Metrics {
	all := prometheus.NewRegistry()
	register := promauto.With(all)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return register.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}
		return register.NewHistogramVec(options, labels)
	}
	build := register.NewGauge(prometheus.GaugeOpts{
		Namespace:   namespace,
		Name:        "build_info",
		Help:        "Always 1.",
		ConstLabels: prometheus.Labels{"version": version},
	})
	build.Set(1)

	seconds := []float64{.0001, .0005, .001, .005, .025, .1, .5, 1, 5, 30}
	powersOfTwo := prometheus.ExponentialBuckets(1, 2, 10)
	cache := counter("cache_requests_total", "Requests that the cache of answers could serve, by whether it did.", "result")
	latency := histogram("request_duration_seconds", "Time from a request's headers to its answer.", seconds, "method", "route")
	return &Metrics{
		all:            all,
		requests:       counter("requests_total", "Requests answered.", "method", "route", "status"),
		refusals:       counter("refusals_total", "Answers with an error, by error_code.", "code"),
		latency:        latency,
		commitTime:     histogram("commit_duration_seconds", "Time of a commit, with its syncs.", seconds).WithLabelValues(),
		commitChanges:  histogram("commit_changes", "Changes that shared a commit.", powersOfTwo).WithLabelValues(),
		cacheHits:      cache.WithLabelValues("hit"),
		cacheMisses:    cache.WithLabelValues("miss"),
		backupFailures: counter("backup_failures_total", "Backups that could not be written.").WithLabelValues(),
		series:         map[outcome]series{},
	}
}

// Request counts an answer. It allocates only the first time for each outcome.
func (m *Metrics) Request(method, route string, status int, took time.Duration) {
	key := outcome{method: method, route: route, status: status}
	m.mu.RLock()
	s, ok := m.series[key]
	m.mu.RUnlock()
	if !ok {
		s = series{
			count:   m.requests.WithLabelValues(method, route, strconv.Itoa(status)),
			latency: m.latency.WithLabelValues(method, route),
		}
		m.mu.Lock()
		m.series[key] = s
		m.mu.Unlock()
	}
	s.count.Inc()
	s.latency.Observe(took.Seconds())
}

// Refusal counts an error code.
func (m *Metrics) Refusal(code int) { m.refusals.WithLabelValues(strconv.Itoa(code)).Inc() }

// Commit counts a commit.
func (m *Metrics) Commit(changes int, took time.Duration) {
	m.commitChanges.Observe(float64(changes))
	m.commitTime.Observe(took.Seconds())
}

// CacheHit counts an answer from the cache.
func (m *Metrics) CacheHit() { m.cacheHits.Inc() }

// CacheMiss counts an answer that the cache did not have.
func (m *Metrics) CacheMiss() { m.cacheMisses.Inc() }

// BackupFailure counts a backup that could not be written.
func (m *Metrics) BackupFailure() { m.backupFailures.Inc() }

// Gauge is a reading taken for one scrape. Its name gets the common prefix.
type Gauge struct {
	Name  string
	Help  string
	Value float64
}

// Write writes all metrics and some gauges in Prometheus's text format.
func (m *Metrics) Write(w io.Writer, gauges []Gauge) error {
	// What is only read, and never counted, costs nothing until it is scraped.
	now := prometheus.NewRegistry()
	now.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, g := range gauges {
		options := prometheus.GaugeOpts{Namespace: namespace, Name: g.Name, Help: g.Help}
		promauto.With(now).NewGauge(options).Set(g.Value)
	}
	families, err := prometheus.Gatherers{m.all, now}.Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}
