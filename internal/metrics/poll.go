package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Poll holds the metrics of a backfill that repeats.
type Poll struct {
	Queued            prometheus.Counter
	LastPass, Seconds prometheus.Gauge
	// Objects is by result.
	Objects *prometheus.GaugeVec
}

// NewPoll exports a poll's metrics.
func NewPoll(registry *prometheus.Registry, every time.Duration) Poll {
	with := promauto.With(registry)
	options := func(name, help string) prometheus.GaugeOpts {
		return prometheus.GaugeOpts{Namespace: namespace, Subsystem: "poll", Name: name, Help: help}
	}
	with.NewGauge(options("interval_seconds", "The pause between passes.")).Set(every.Seconds())
	return Poll{
		Queued:   with.NewCounter(prometheus.CounterOpts(options("queued_total", "Objects that passes have queued."))),
		LastPass: with.NewGauge(options("last_pass_timestamp_seconds", "When a pass last ended; 0 if none has.")),
		Seconds:  with.NewGauge(options("last_pass_duration_seconds", "How long that pass took.")),
		Objects:  with.NewGaugeVec(options("objects", "The objects that it listed, by what it made of them."), []string{"result"}),
	}
}
