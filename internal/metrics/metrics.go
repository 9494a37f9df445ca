// Package metrics defines what the worker exports to Prometheus. Labels hold feeds, outcomes and levels, never keys.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const namespace = "arrowfeed"

// Metrics is the worker's registry.
type Metrics struct {
	Registry    *prometheus.Registry
	Events      *prometheus.CounterVec // by outcome
	SQSMessages *prometheus.CounterVec // by outcome
	Repairs     prometheus.Counter

	loads, bytes, rows, rescued, notices, deadLetters *prometheus.CounterVec
	inFlight, lastLoad                                *prometheus.GaugeVec
	loadSeconds, publishSeconds                       *prometheus.HistogramVec
}

// NewRegistry has only the metrics of the process and of Go.
func NewRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// New registers every metric.
func New() *Metrics {
	registry := NewRegistry()
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, []string{"feed"})
	}
	seconds := func(name, help string, buckets int) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 3, buckets),
		}, []string{"feed"})
	}
	return &Metrics{
		Registry:       registry,
		Events:         counter("events_total", "Deliveries of events, by outcome.", "outcome"),
		SQSMessages:    counter("sqs_messages_total", "Messages from SQS that were stored, and those of them that were left undeleted.", "outcome"),
		Repairs:        counter("repairs_total", "Loads that this worker found lost, and queued to be loaded again.").WithLabelValues(),
		loads:          counter("loads_total", "Loads that ended: ok, failed or superseded.", "feed", "outcome"),
		bytes:          counter("bytes_total", "Bytes read from S3.", "feed"),
		rows:           counter("rows_total", "Rows stored in the output stream.", "feed"),
		rescued:        counter("rescued_rows_total", "Rows of ended loads with something in _rescued.", "feed"),
		notices:        counter("notices_total", "Notices of ended loads, by level: info or warning.", "feed", "level"),
		deadLetters:    counter("dead_letters_total", "Dead letters sent.", "feed"),
		inFlight:       gauge("loads_in_flight", "Loads that this worker is running."),
		lastLoad:       gauge("last_load_timestamp_seconds", "When this worker last ended a load ok; 0 if it has not."),
		loadSeconds:    seconds("load_duration_seconds", "Time from a load's first claim to its end.", 14),
		publishSeconds: seconds("publish_duration_seconds", "Time to store one message, waits included.", 10),
	}
}

// Gauge exports a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, labels prometheus.Labels, read func() float64) {
	promauto.With(m.Registry).NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help, ConstLabels: labels}, read)
}

// DeadLetters counts a feed's dead letters.
func (m *Metrics) DeadLetters(feed string) prometheus.Counter {
	return m.deadLetters.WithLabelValues(feed)
}

// Feed holds the metrics of one feed.
type Feed struct {
	OK, Failed, Superseded      prometheus.Counter
	Bytes, Rows, Rescued        prometheus.Counter
	Infos, Warnings             prometheus.Counter
	InFlight, LastLoad          prometheus.Gauge
	LoadSeconds, PublishSeconds prometheus.Observer
}

// Feed exports a feed's metrics at zero, so that the first increase shows as one.
func (m *Metrics) Feed(name string) Feed {
	m.DeadLetters(name)
	return Feed{
		OK:             m.loads.WithLabelValues(name, "ok"),
		Failed:         m.loads.WithLabelValues(name, "failed"),
		Superseded:     m.loads.WithLabelValues(name, "superseded"),
		Bytes:          m.bytes.WithLabelValues(name),
		Rows:           m.rows.WithLabelValues(name),
		Rescued:        m.rescued.WithLabelValues(name),
		Infos:          m.notices.WithLabelValues(name, "info"),
		Warnings:       m.notices.WithLabelValues(name, "warning"),
		InFlight:       m.inFlight.WithLabelValues(name),
		LastLoad:       m.lastLoad.WithLabelValues(name),
		LoadSeconds:    m.loadSeconds.WithLabelValues(name),
		PublishSeconds: m.publishSeconds.WithLabelValues(name),
	}
}
